# The browser tests need Chromium, and WebGPU without a GPU needs the Vulkan loader for Chromium's SwiftShader.
if ! dpkg-query -W -f '${Status}\n' chromium libvulkan1 2> /dev/null | grep -c 'ok installed' | grep -qx 2; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium libvulkan1
fi
