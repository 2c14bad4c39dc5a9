struct Extent { unsigned width, height; };
