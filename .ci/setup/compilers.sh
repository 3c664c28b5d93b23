# The native accelerator's tests need a C compiler, and its step needs GCC, Clang, their sanitisers and a cross compiler.
compilers=(gcc libc6-dev clang libclang-rt-dev gcc-aarch64-linux-gnu)
if [ "$(dpkg-query -W -f '${Status}\n' "${compilers[@]}" 2> /dev/null | grep -c 'ok installed')" != ${#compilers[@]} ]; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${compilers[@]}"
fi
