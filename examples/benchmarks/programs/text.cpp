// Text benchmark: a million lines in and out, by each of the usual means.
// Usage: text FOLDER [ROW...]. Rows write to stdout, or to a file in FOLDER; stdin is made to read such a file.
// Prints "row milliseconds checksum" after the lines; checksums must agree between builds.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <set>
#include <sstream>
#include <string>

using namespace std;

static const int lines = 1000000;
static string path;

static double real(int i) { return i * 0.7371; }

static double printf_int() {
  for (int i = 0; i < lines; i++)
    printf("%d\n", i);
  return 0;
}

static double printf_mixed() {
  for (int i = 0; i < lines; i++)
    printf("%d %f %s\n", i, real(i), "word");
  return 0;
}

static double cout_int() {
  for (int i = 0; i < lines; i++)
    cout << i << '\n';
  return 0;
}

static double write_mixed(ostream &out) {
  for (int i = 0; i < lines; i++)
    out << i << ' ' << real(i) << " word\n";
  return 0;
}

static double cout_mixed() { return write_mixed(cout); }

static double ofstream_int() {
  ofstream out(path);
  for (int i = 0; i < lines; i++)
    out << i << '\n';
  return 0;
}

static double ofstream_mixed() {
  ofstream out(path);
  return write_mixed(out);
}

static double fprintf_mixed() {
  FILE *out = fopen(path.c_str(), "w");
  double length = 0;
  for (int i = 0; i < lines; i++)
    length += fprintf(out, "%d %g %s\n", i, real(i), "word");
  fclose(out);
  return length;
}

template <class T> static double read_numbers() {
  ifstream in(path);
  double sum = 0;
  for (T value; in >> value;)
    sum += value;
  return sum;
}

static double read_mixed(istream &in) {
  double sum = 0;
  int integer;
  double value;
  string word;
  while (in >> integer >> value >> word)
    sum += integer + value + word.size();
  return sum;
}

static double ifstream_mixed() {
  ifstream in(path);
  return read_mixed(in);
}

static double ifstream_words() {
  ifstream in(path);
  double length = 0;
  for (string word; in >> word;)
    length += word.size();
  return length;
}

static double ifstream_getline() {
  ifstream in(path);
  double length = 0;
  for (string line; getline(in, line);)
    length += line.size();
  return length;
}

static void redirect_stdin() {
  if (!freopen(path.c_str(), "r", stdin))
    abort();
}

static double cin_mixed() {
  redirect_stdin();
  return read_mixed(cin);
}

static double scanf_mixed() {
  redirect_stdin();
  double sum = 0;
  int integer;
  double value;
  char word[16];
  while (scanf("%d %lf %15s", &integer, &value, word) == 3)
    sum += integer + value + word[0];
  return sum;
}

static double fgets_lines() {
  FILE *in = fopen(path.c_str(), "r");
  double sum = 0;
  char line[64];
  while (fgets(line, sizeof line, in))
    sum += line[0];
  fclose(in);
  return sum;
}

struct Row {
  const char *name;
  double (*run)();
  double (*prepare)(); // writes its input
};

static const Row rows[] = {
    {"printf-int", printf_int, nullptr},
    {"printf", printf_mixed, nullptr},
    {"cout-int", cout_int, nullptr},
    {"cout", cout_mixed, nullptr},
    {"fprintf", fprintf_mixed, nullptr},
    {"ofstream-int", ofstream_int, nullptr},
    {"ofstream", ofstream_mixed, nullptr},
    {"ifstream-int", read_numbers<int>, ofstream_int},
    {"ifstream-double", read_numbers<double>, ofstream_int},
    {"ifstream-string", ifstream_words, ofstream_mixed},
    {"ifstream", ifstream_mixed, ofstream_mixed},
    {"getline", ifstream_getline, ofstream_mixed},
    {"cin", cin_mixed, ofstream_mixed},
    {"scanf", scanf_mixed, ofstream_mixed},
    {"fgets", fgets_lines, ofstream_mixed},
};

int main(int argc, char **argv) {
  if (argc < 2)
    return 2;
  path = string(argv[1]) + "/lines.txt";
  set<string> chosen(argv + 2, argv + argc);
  ostringstream report;
  for (const Row &row : rows) {
    if (!chosen.empty() && !chosen.count(row.name))
      continue;
    remove(path.c_str());
    if (row.prepare)
      row.prepare();
    auto start = chrono::steady_clock::now();
    double checksum = row.run();
    chrono::duration<double, milli> time = chrono::steady_clock::now() - start;
    report << row.name << ' ' << fixed << setprecision(1) << time.count() << ' ' << checksum << '\n';
  }
  cout << report.str();
}
