#include "shapes.h"

using namespace shapes;
