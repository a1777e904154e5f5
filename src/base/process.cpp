#include "base/process.h"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>

namespace lochan {
namespace {

void raise_limit(int resource, rlim_t wanted) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0) return;
    limit.rlim_cur = std::max(limit.rlim_cur, std::min(wanted, limit.rlim_max));
    setrlimit(resource, &limit);
}

}  // namespace

void raise_process_limits() {
    constexpr size_t kStackBytes = size_t{100} << 20;
    raise_limit(RLIMIT_STACK, kStackBytes);
    raise_limit(RLIMIT_NOFILE, 65536);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

}  // namespace lochan
