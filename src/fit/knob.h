#pragma once
#include <stdlib.h>
#define KNOB(name, value) (getenv(name) ? atof(getenv(name)) : (value))
