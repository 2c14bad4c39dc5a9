// In C++, `bool` is a keyword.
