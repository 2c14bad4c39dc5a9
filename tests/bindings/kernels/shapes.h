#pragma once
#include <cstdint>

namespace shapes {

enum class Kind : uint8_t { circle = 1, square = 4 };

struct Point {
    float x, y;
};

struct Shape {
    Kind kind;
    Point centre;
    double size;
};

}  // namespace shapes
