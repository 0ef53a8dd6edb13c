#include "fewsight/image/vips_start.h"

#include <vips/vips.h>

#include <atomic>
#include <mutex>
#include <thread>

#include "fewsight/base/error.h"
#include "fewsight/base/os/fork.h"

namespace fewsight {
namespace {

// It needs one of libvips's threads.
void ComputeOnePixel() {
  VipsImage* lazy = nullptr;
  if (vips_black(&lazy, 1, 1, nullptr) != 0) return;
  if (VipsImage* const computed = vips_image_copy_memory(lazy)) g_object_unref(computed);
  g_object_unref(lazy);
}

// libvips hands work to its idle threads, which a forked child lacks, and offers no way to forget them. It
// starts a new one only when none is idle. So each lost thread is given a task whose caller sleeps for good,
// until a task gets done.
void RetireLostThreads() {
  constexpr std::chrono::milliseconds kPatience(2);  // Too little only costs some needless tasks.
  static std::mutex mutex;
  static std::atomic<int> working_at = ForkDepth();
  if (working_at == ForkDepth()) return;
  const std::lock_guard lock(mutex);
  while (working_at != ForkDepth()) {
    std::thread([] {
      ComputeOnePixel();
      working_at = ForkDepth();
    }).detach();
    std::this_thread::sleep_for(kPatience);
  }
}

}  // namespace

void StartVips() {
  static std::once_flag once;
  std::call_once(once, [] {
    if (VIPS_INIT("fewsight") != 0) throw SystemError("libvips did not start: {}", vips_error_buffer());
    vips_concurrency_set(1);  // Our own threads take an image each.
    vips_cache_set_max(0);
    g_log_set_handler(
        "VIPS", G_LOG_LEVEL_WARNING, [](const gchar*, GLogLevelFlags, const gchar*, gpointer) {}, nullptr);
  });
  RetireLostThreads();
}

}  // namespace fewsight
