// flags: -std=c++20
// Exceptions, <filesystem> and C++20.
#include <algorithm>
#include <chrono>
#include <concepts>
#include <coroutine>
#include <csetjmp>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <numbers>
#include <ranges>
#include <regex>
#include <set>
#include <span>
#include <variant>
#include <vector>

namespace fs = std::filesystem;

struct Noisy {
  const char *name;
  ~Noisy() { std::cout << "leaving " << name << ' ' << std::uncaught_exceptions() << '\n'; }
};

struct Base {
  virtual ~Base() = default;
};
struct Other {
  int number = 7;
};
struct Derived : Base, Other {};

template <class Wanted> static void expect(const std::function<void()> &action) {
  try {
    action();
  } catch (const Wanted &) {
    std::cout << "caught\n";
  }
}

static void rethrow() {
  Noisy outer{"outer"};
  try {
    Noisy inner{"inner"};
    throw Derived();
  } catch (int) {
    std::cout << "the wrong handler\n";
  } catch (...) {
    throw;
  }
}

static void exceptions() {
  try {
    rethrow();
  } catch (const Other &other) {
    std::cout << other.number << '\n';
  }
  expect<std::invalid_argument>([] { std::cout << std::stoi("none"); });
  expect<std::out_of_range>([] { std::cout << std::vector<int>(2).at(2); });
  expect<std::bad_alloc>([] { std::cout << std::vector<char>(1L << 55).data(); });
  expect<std::bad_variant_access>([] { std::cout << std::get<1>(std::variant<int, char>()); });
  expect<fs::filesystem_error>([] { std::cout << fs::file_size("missing"); });
  expect<std::runtime_error>([] { std::rethrow_exception(std::make_exception_ptr(std::range_error("kept"))); });
  expect<int>([] {
    int keys[] = {2, 1};
    qsort(keys, 2, sizeof *keys, [](const void *, const void *) -> int { throw 1; });
  });
  try {
    throw 5;
  } catch (int turns) {
    while (turns-- > 0)
      std::cout << turns;
  }
  long caught = 0;
  for (int i = 0; i < 100000; i++) {
    try {
      throw i;
    } catch (int value) {
      caught += value;
    }
  }
  std::cout << caught << '\n';
}

static std::jmp_buf place;

// A jump runs no destructor and no handler.
static void jump() {
  try {
    Noisy skipped{"skipped"};
    std::longjmp(place, 1);
  } catch (...) {
    std::cout << "a jump was caught\n";
  }
}

static void files() {
  fs::create_directories("a/b");
  std::ofstream("a/b/one.txt") << "12345";
  fs::copy_file("a/b/one.txt", "a/two.txt");
  fs::rename("a/two.txt", "a/three.txt");
  fs::resize_file("a/three.txt", 2);
  std::set<fs::path> found;
  for (const auto &entry : fs::recursive_directory_iterator("a"))
    found.insert(entry.path());
  for (const fs::path &path : found)
    std::cout << path << ' ' << (fs::is_directory(path) ? 0 : fs::file_size(path)) << '\n';
  std::cout << fs::relative(fs::canonical("a/b/../three.txt"), fs::current_path()) << '\n';
  std::cout << fs::remove_all("a") << ' ' << fs::exists("a") << '\n';
}

struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};

static Task in_two_parts() {
  std::cout << "first ";
  co_await std::suspend_always();
  std::cout << "second\n";
}

static auto square(std::integral auto value) { return value * value; }

static thread_local std::string per_thread = "thread_local";

static void language() {
  std::vector<long> values;
  for (long value : std::views::iota(1L, 10L) | std::views::filter([](long n) { return n % 2; }))
    values.push_back(square(value * 100000));
  std::ranges::sort(values, std::greater());
  std::cout << std::span(values).subspan(1).front() << ' ' << std::numbers::pi << ' ' << (std::pair(1, 2) <=> std::pair(1, 3) < 0) << '\n';
  in_two_parts().handle.resume();
  std::cout << std::regex_replace(per_thread, std::regex("_(.)"), " $1") << '\n';
  std::once_flag once;
  std::mutex mutex;
  std::scoped_lock lock(mutex);
  std::call_once(once, [] { std::cout << std::max(int64_t(1), 2L) << '\n'; });
}

int main() {
  exceptions();
  if (setjmp(place) == 0)
    jump();
  files();
  language();
}
