#pragma once

namespace gpushare {

// Catches SIGTERM and SIGINT from now on, and returns a descriptor that turns readable at the first.
// A second signal of the same kind ends the program at once. SIGPIPE is ignored. Call it once.
int catch_termination();

}  // namespace gpushare
