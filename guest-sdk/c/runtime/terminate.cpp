// What a C++ program says when an exception ends it, in g++'s words.
#include <cxxabi.h>

#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <typeinfo>

extern "C" void *__cxa_begin_catch(void *exception) noexcept;

namespace {

// Prints the mangled name of a class, such as N5shape5ErrorE, as far as it is made of plain names.
// The library's demangler would be a third of every program.
void print_type(const char *mangled) {
  const char *at = mangled + (*mangled == 'N');
  const char *separator = "";
  if (at[0] == 'S' && at[1] == 't') {
    std::fputs("std", stderr);
    separator = "::";
    at += 2;
  }
  while (*at >= '1' && *at <= '9') {
    char *name;
    int length = std::strtol(at, &name, 10);
    at = name + length;
    if (name[0] == '_' && name[1] == '_') continue;  // one of the library's inline namespaces
    std::fprintf(stderr, "%s%.*s", separator, length, name);
    separator = "::";
  }
  if (*separator) return;
  const std::type_info *plain[] = {&typeid(int), &typeid(double), &typeid(const char *)};
  const char *names[] = {"int", "double", "char const*"};
  for (int i = 0; i < 3; i++) {
    if (plain[i]->name() == mangled) mangled = names[i];
  }
  std::fputs(mangled, stderr);
}

void say_why() {
  const std::type_info *type = abi::__cxa_current_exception_type();
  if (!type) {
    std::fputs("terminate called without an active exception\n", stderr);
    std::abort();
  }
  std::fputs("terminate called after throwing an instance of '", stderr);
  print_type(type->name());
  std::fputs("'\n", stderr);
  try {
    throw;
  } catch (const std::exception &e) {
    std::fprintf(stderr, "  what():  %s\n", e.what());
  } catch (...) {
  }
  std::abort();
}

}  // namespace

// With these in place of libc++abi's defaults, the linker takes this file if, and only if, a program can throw.
extern "C" {
std::terminate_handler __cxa_terminate_handler = say_why;
std::terminate_handler __cxa_unexpected_handler = std::terminate;
std::new_handler __cxa_new_handler;
}

namespace std {
terminate_handler set_terminate(terminate_handler handler) noexcept {
  return __atomic_exchange_n(&__cxa_terminate_handler, handler ? handler : say_why, __ATOMIC_ACQ_REL);
}

terminate_handler set_unexpected(terminate_handler handler) noexcept {
  return __atomic_exchange_n(&__cxa_unexpected_handler, handler ? handler : terminate, __ATOMIC_ACQ_REL);
}

new_handler set_new_handler(new_handler handler) noexcept {
  return __atomic_exchange_n(&__cxa_new_handler, handler, __ATOMIC_ACQ_REL);
}
}  // namespace std

// The host calls this with an exception that has left the program.
extern "C" __attribute__((export_name("wrun_uncaught"))) void wrun_uncaught(void *exception) {
  __cxa_begin_catch(exception);
  std::terminate();
}
