// The settings of AMD's device libraries, which a full ROCm has as small libraries of their own.
#ifdef __HIP_DEVICE_COMPILE__
#define SETTING(type, name, value) extern "C" __attribute__((constant, used)) const type __oclc_##name = value
SETTING(int, ISA_version, 11501);
SETTING(int, ABI_version, 500);
SETTING(bool, wavefrontsize64, false);
SETTING(bool, finite_only_opt, false);
SETTING(bool, unsafe_math_opt, false);
#undef SETTING
#endif
