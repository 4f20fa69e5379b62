// Prints what the C++ streams make of seeded values, flags and input. The argument is the number of rounds.
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <sstream>
#include <string>

#include "draw.h"

using namespace std;

static void draw_flags(ios &stream) {
  static const ios::fmtflags none = ios::fmtflags();
  static const ios::fmtflags bases[] = {ios::dec, ios::dec, ios::hex, ios::oct, none};
  static const ios::fmtflags sides[] = {ios::left, ios::right, ios::internal, none};
  static const ios::fmtflags notations[] = {none, none, ios::fixed, ios::scientific, ios::floatfield};
  static const ios::fmtflags others[] = {ios::showbase, ios::showpos, ios::uppercase, ios::boolalpha, none};
  stream.flags(ONE_OF(bases));
  stream.setf(ONE_OF(sides));
  stream.setf(ONE_OF(notations));
  stream.setf(ONE_OF(others));
  stream.setf(ONE_OF(others));
  // Versions of g++ differ in whether that writes INF.
  if ((stream.flags() & ios::floatfield) == ios::fixed)
    stream.unsetf(ios::uppercase);
  if (below(8))
    stream.setf(ios::skipws);
  stream.precision(below(22) - 1);
  stream.fill(" *0"[below(3)]);
}

template <class T> static void put(ostream &out, T value) {
  out.width(below(2) ? 0 : below(30));
  out << value << '|';
}

static void put_seeded() {
  ostringstream text;
  ostream &out = below(2) ? cout : text;
  draw_flags(out);
  uint64_t integer = draw_integer();
  double real = draw_double();
  put<short>(out, integer);
  put<unsigned short>(out, integer);
  put<int>(out, integer);
  put<unsigned>(out, integer);
  put<long>(out, integer);
  put<unsigned long long>(out, integer);
  put<bool>(out, integer & 1);
  put(out, reinterpret_cast<void *>(integer));
  put(out, real);
  put<float>(out, real);
  put(out, 'c');
  put(out, "text");
  put(out, string(below(20) ? below(40) : 600, 's'));
  if ((out.flags() & ios::floatfield) != ios::floatfield)
    put<long double>(out, real);
  out << showpoint;
  put(out, double(integer % 9));
  cout << text.str() << endl;
}

// Gives its text a few characters at a time, or with no buffer at all.
class Trickle : public streambuf {
public:
  Trickle(string text, size_t run) : text(text), run(run) {}

protected:
  int underflow() override {
    if (at == text.size())
      return EOF;
    char *start = &text[at];
    at = min(at + run, text.size());
    if (run > 0)
      setg(start, start, &text[at]);
    return *start;
  }

  int uflow() override {
    if (run > 0)
      return streambuf::uflow();
    int c = underflow();
    at += c != EOF;
    return c;
  }

private:
  string text;
  size_t run;
  size_t at = 0;
};

template <class T> static void get(istream &in) {
  T value = T(7);
  in >> value;
  cout << value;
}

static void get_one(istream &in) {
  string text = "old";
  switch (below(12)) {
  case 0: return get<short>(in);
  case 1: return get<unsigned short>(in);
  case 2: return get<int>(in);
  case 3: return get<unsigned>(in);
  case 4: return get<long>(in);
  case 5: return get<unsigned long long>(in);
  case 6: return get<float>(in);
  case 7: return get<char>(in);
  case 8:
    in >> setw(below(2) * below(6)) >> text;
    break;
  case 9:
    getline(in, text, "\n."[below(2)]);
    break;
  default: return get<double>(in);
  }
  cout << text;
}

static void get_seeded() {
  char text[4 * NUMBER_ROOM] = "";
  for (int i = below(4); i > 0; i--) {
    draw_number(text);
    strcat(text, below(3) ? " " : "\n\t");
  }
  draw_number(text);
  istringstream whole(text);
  Trickle trickle(text, below(4));
  istream in(below(2) ? static_cast<streambuf *>(&trickle) : whole.rdbuf());
  draw_flags(in);
  cout.flags(ios::dec);
  cout << setprecision(17) << quoted(text);
  for (int i = 0; i < 4; i++) {
    cout << ' ';
    get_one(in);
    cout << (in.fail() ? " failed" : "") << (in.eof() ? " ended" : "");
    if (below(4))
      in.clear();
  }
  cout << " '" << string(istreambuf_iterator<char>(in), {}) << "'\n";
}

struct European : numpunct<char> {
  char do_decimal_point() const override { return ','; }
  char do_thousands_sep() const override { return '.'; }
  string do_grouping() const override { return "\3"; }
  string do_truename() const override { return "ja"; }
};

struct CommaIsSpace : ctype<char> {
  CommaIsSpace() : ctype(table) { table[int(',')] = space; }
  mask table[table_size] = {};
};

static void use_locales() {
  stringstream text;
  text.imbue(locale(locale::classic(), new European));
  text << 1234567 << ' ' << fixed << 9876.5 << ' ' << boolalpha << true;
  int integer;
  double real;
  text >> integer >> real;
  cout << text.str() << ' ' << integer << ' ' << real << '\n';

  istringstream commas(",,a b,12,c");
  commas.imbue(locale(locale::classic(), new CommaIsSpace));
  string word;
  commas >> word >> integer;
  cout << word << ' ' << integer << '\n';
}

struct Broken : streambuf {
  int underflow() override { throw 1; }
  int overflow(int) override { throw 2; }
};

template <class Use> static void show_failure(streambuf *buffer, ios::iostate thrown, Use use) {
  iostream stream(buffer);
  stream.exceptions(thrown);
  try {
    use(stream);
  } catch (int own) {
    cout << "caught " << own << ' ';
  } catch (const ios::failure &) {
    cout << "caught a failure ";
  }
  cout << stream.bad() << stream.fail() << stream.eof() << '\n';
}

static void fail() {
  Broken broken;
  stringbuf read_only("", ios::in);
  for (streambuf *buffer : initializer_list<streambuf *>{&broken, &read_only})
    for (ios::iostate thrown : {ios::goodbit, ios::badbit, ios::failbit | ios::badbit}) {
      string text;
      double real;
      show_failure(buffer, thrown, [](iostream &stream) { stream << 1.5; });
      show_failure(buffer, thrown, [](iostream &stream) { stream << "text"; });
      show_failure(buffer, thrown, [&](iostream &stream) { stream >> noskipws >> real; });
      show_failure(buffer, thrown, [&](iostream &stream) { getline(stream, text); });
    }
}

// cin and stdin are one stream, as are cout and stdout.
static void mix_with_stdio() {
  int first, second;
  string word, line;
  cin >> first;
  if (scanf("%d", &second) != 1)
    abort();
  cin >> word;
  cin.unget();
  printf("%d %d %c ", first, second, getchar());
  getline(cin, line);
  cout << word << ' ' << line << ' ' << char(cin.peek());
  cin.putback('4');
  while (cin >> first)
    printf(" %d", first);
  cout << ' ' << cin.eof() << '\n';
}

static void use_a_file(int lines) {
  ofstream out("numbers.txt");
  for (int i = 0; i < lines; i++)
    out << i << ' ' << i * 0.37 << " word" << i << '\n';
  out.close();
  ifstream in("numbers.txt");
  int integer;
  double real, sum = 0;
  string word;
  while (in >> integer >> real >> word)
    sum += integer + real + word.size();
  cout << sum << ' ' << word << '\n';
}

int main(int argc, char **argv) {
  int rounds = argc > 1 ? atoi(argv[1]) : 3000;
  mix_with_stdio();
  use_locales();
  fail();
  use_a_file(rounds);
  for (int round = 0; round < rounds; round++) {
    put_seeded();
    get_seeded();
  }
}
