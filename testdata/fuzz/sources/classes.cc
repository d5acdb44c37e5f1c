// COMDAT groups, exception tables and constants that merge.
extern "C" int helper(const char *);

template <class T> struct Counter {
  static inline T count;
  __attribute__((noinline)) ~Counter() { count += 1.5; }
};

int guarded() {
  Counter<double> one;
  Counter<float> other;
  return helper("text");
}
