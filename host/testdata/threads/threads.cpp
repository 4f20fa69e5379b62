// C++'s threads, with exceptions, destructors and streams in them.
#include <atomic>
#include <future>
#include <iostream>
#include <memory>
#include <mutex>
#include <numeric>
#include <sstream>
#include <thread>
#include <vector>

#include "expect.h"

static std::atomic<int> ended;

struct Farewell {
  int value = 7;
  ~Farewell() { ended++; }
};

static const std::string &greeting() {
  static const std::string made(100, 'x');
  return made;
}

int main() {
  start(MPI_THREAD_FUNNELED);
  std::mutex mutex;
  std::vector<int> all;
  std::once_flag once;
  int prepared = 0;
  auto shared = std::make_shared<int>(5);
  std::vector<std::thread> threads;
  for (int i = 0; i < 5; i++) {
    threads.emplace_back([&, i, shared] {
      thread_local Farewell farewell;
      std::call_once(once, [&] { prepared++; });
      std::ostringstream text;
      text << i << ' ' << 0.5;
      std::cout << "" << std::string();
      try {
        throw std::runtime_error(text.str());
      } catch (const std::exception &e) {
        EXPECT(e.what() == std::to_string(i) + " 0.5");
      }
      std::lock_guard<std::mutex> held(mutex);
      all.push_back(farewell.value + *shared + prepared + greeting().size());
    });
  }
  shared.reset();
  for (auto &thread : threads) thread.join();
  EXPECT(std::accumulate(all.begin(), all.end(), 0) == 5 * 113 && ended == 5);

  auto failure = std::async(std::launch::async, []() -> int { throw 3; });
  try {
    failure.get();
    EXPECT(false);
  } catch (int thrown) {
    EXPECT(thrown == 3);
  }

  int message = 0;
  std::atomic<bool> is_ready{false};
  std::thread sender([&] {
    message = 9;
    is_ready.store(true, std::memory_order_release);
  });
  while (!is_ready.load(std::memory_order_acquire)) {
  }
  EXPECT(message == 9 && std::thread::hardware_concurrency() >= 1);
  sender.join();
  return finish();
}
