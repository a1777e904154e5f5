#include "functions/decimal.h"
