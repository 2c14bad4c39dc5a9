#pragma once

struct Affine {
    float scale, shift;
};
