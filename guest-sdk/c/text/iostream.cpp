// The standard streams. They pass everything straight to C's, as g++'s do. This replaces libc++'s iostream.cpp, whose
// buffers keep characters of their own, so that istream.cpp could not read stdin's in place.
#include <cwchar>
#include <istream>
#include <new>
#include <ostream>

#include "streams.h"

namespace __wrun {
namespace {

int get(FILE *file, char) { return std::getc(file); }
std::wint_t get(FILE *file, wchar_t) { return std::getwc(file); }

int unget(FILE *file, char c) { return std::ungetc(static_cast<unsigned char>(c), file); }
std::wint_t unget(FILE *file, wchar_t c) { return std::ungetwc(c, file); }

int put(FILE *file, char c) { return std::putc(c, file); }
std::wint_t put(FILE *file, wchar_t c) { return std::putwc(c, file); }

template <class Char> class StdioBuffer : public std::basic_streambuf<Char> {
  using Base = std::basic_streambuf<Char>;
  using Traits = std::char_traits<Char>;
  using Int = typename Traits::int_type;
  using Position = typename Traits::pos_type;

public:
  explicit StdioBuffer(FILE *file) : file(file) {}

protected:
  Int underflow() override {
    Int c = get(file, Char());
    return c == Traits::eof() ? c : unget(file, Char(c));
  }

  Int uflow() override {
    last_taken<Char> = get(file, Char());
    return last_taken<Char>;
  }

  Int pbackfail(Int c) override {
    if (c == Traits::eof())
      c = last_taken<Char>;
    last_taken<Char> = Traits::eof();
    return c == Traits::eof() ? c : unget(file, Char(c));
  }

  std::streamsize xsgetn(Char *to, std::streamsize most) override {
    if (sizeof(Char) > 1)
      return Base::xsgetn(to, most);
    std::streamsize count = std::fread(to, 1, most, file);
    last_taken<Char> = count > 0 ? Traits::to_int_type(to[count - 1]) : Traits::eof();
    return count;
  }

  Int overflow(Int c) override { return c == Traits::eof() ? Traits::not_eof(c) : put(file, Char(c)); }

  std::streamsize xsputn(const Char *text, std::streamsize length) override {
    if (sizeof(Char) > 1)
      return Base::xsputn(text, length);
    return std::fwrite(text, 1, length, file);
  }

  // Flushing input would lose what has been read ahead from a pipe.
  int sync() override { return file == stdin ? 0 : std::fflush(file); }

  Position seekoff(std::streamoff offset, std::ios_base::seekdir from, std::ios_base::openmode) override {
    int whence = SEEK_SET;
    if (from != std::ios_base::beg)
      whence = from == std::ios_base::cur ? SEEK_CUR : SEEK_END;
    return std::fseek(file, offset, whence) == 0 ? std::ftell(file) : -1;
  }

  Position seekpos(Position position, std::ios_base::openmode mode) override {
    return seekoff(position, std::ios_base::beg, mode);
  }

private:
  FILE *file;
};

} // namespace

// Room for an object that is made before the program's own, and outlasts them all.
template <class T> struct Immortal {
  template <class Argument> T *make(Argument argument) { return new (bytes) T(argument); }
  T *operator->() { return std::launder(reinterpret_cast<T *>(bytes)); }

  alignas(T) char bytes[sizeof(T)];
};

} // namespace __wrun

// A variable's linker name does not include its type, so these are the objects that <iostream> declares.
namespace std {
inline namespace __1 {
__wrun::Immortal<istream> cin;
__wrun::Immortal<ostream> cout, cerr, clog;
__wrun::Immortal<wistream> wcin;
__wrun::Immortal<wostream> wcout, wcerr, wclog;
} // namespace __1
} // namespace std

namespace __wrun {
namespace {

template <class Char>
void make_streams(Immortal<std::basic_istream<Char>> &in, Immortal<std::basic_ostream<Char>> &out,
                  Immortal<std::basic_ostream<Char>> &error, Immortal<std::basic_ostream<Char>> &log) {
  static Immortal<StdioBuffer<Char>> in_buffer, out_buffer, error_buffer;
  std::basic_ostream<Char> *tied = out.make(out_buffer.make(stdout));
  in.make(in_buffer.make(stdin))->tie(tied);
  error.make(error_buffer.make(stderr))->tie(tied);
  error->setf(std::ios_base::unitbuf);
  log.make(error->rdbuf());
}

struct StandardStreams {
  StandardStreams() {
    make_streams(std::cin, std::cout, std::cerr, std::clog);
    make_streams(std::wcin, std::wcout, std::wcerr, std::wclog);
    cin_buffer = std::cin->rdbuf();
  }

  // The program may have given them buffers of its own.
  ~StandardStreams() {
    std::cout->flush();
    std::clog->flush();
    std::wcout->flush();
    std::wclog->flush();
  }
};

// Priorities up to 100 are the library's, and come before all of the program's.
__attribute__((constructor(100))) void start_streams() { std::ios_base::Init(); }

} // namespace
} // namespace __wrun

std::ios_base::Init::Init() { static __wrun::StandardStreams streams; }

std::ios_base::Init::~Init() {}
