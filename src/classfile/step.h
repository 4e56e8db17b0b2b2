// The parser and the verifier are made of steps that return false once they have recorded an error.
#pragma once

// Ends the enclosing step if this one failed.
#define STEP(...)                    \
  do {                               \
    if (!(__VA_ARGS__)) [[unlikely]] \
      return false;                  \
  } while (false)
