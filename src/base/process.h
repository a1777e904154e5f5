#pragma once

namespace lochan {

/// For the start of `main`: room on every thread's stack for the deepest plan that the parser accepts, and as many open
/// files as the system allows.
void raise_process_limits();

}  // namespace lochan
