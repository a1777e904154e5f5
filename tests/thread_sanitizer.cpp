#include <absl/synchronization/mutex.h>

// Abseil's headers call this under ThreadSanitizer, but its library, which was built without, lacks it.
void absl::Mutex::Dtor() {}
