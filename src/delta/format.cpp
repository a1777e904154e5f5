#include "delta/format.h"
