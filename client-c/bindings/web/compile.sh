#!/bin/sh
# Usage: compile.sh WORK
# Writes WORK/compiled.js and compiled.wasm, which are the client as WebAssembly, and WORK/licenses.
set -eu

here=client-c/bindings/web
work=$1
# shellcheck source=client-c/bindings/web/toolchain.sh
. $here/toolchain.sh

cross_build . "$work/library" -DSAVESLOT_DEPENDENCIES="$dependencies" -DSAVESLOT_INSTALL=OFF \
    -DCMAKE_BUILD_TYPE=MinSizeRel
library=$work/library/client-c/libsaveslot.a

# Asyncify lets a function wait for the network, and makes it larger and slower. No dependency's needs to.
functions() {
    llvm-nm --defined-only "$@" 2>/dev/null | sed -n 's/.* [tT] //p' | sort -u
}
functions "$library" >"$work/ours.txt"
functions "$dependencies"/lib/*.a | comm -23 - "$work/ours.txt" >"$work/never-wait.txt"

exports=$(client-c/dist/exports.sh | sed -n 's/^saveslot_flat_.*/_&/p' | tr '\n' ,)
exports=${exports}_web_new,_web_read_body,_web_reply_status,_web_reply_header,_web_reply_body
exports=$exports,_web_may_continue,_web_set_error,_malloc,_free
said=$(emcc -Os -Wall -Wextra -Wconversion -Werror -Wno-version-check -I. -Iclient-c/include $here/host.c \
    --js-library $here/imports.js "$library" "$dependencies"/lib/*.a -o "$work/compiled.js" \
    -sMODULARIZE -sEXPORT_ES6 -sENVIRONMENT=worker -sDYNAMIC_EXECUTION=0 \
    -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sFORCE_FILESYSTEM \
    -sASYNCIFY -sASYNCIFY_STACK_SIZE=131072 -sASYNCIFY_REMOVE=@"$work/never-wait.txt" \
    -sEXPORTED_FUNCTIONS="$exports" \
    -sEXPORTED_RUNTIME_METHODS=FS,HEAPU8,HEAPU32,UTF8ToString,ccall 2>&1) || { echo "$said" && exit 1; }

rm -rf "$work/licenses"
cp -R "$dependencies/licenses" "$work"
cp LICENSE "$work/licenses/saveslot.txt"
cp "$emscripten/lib/emscripten-4.0.9/LICENSE" "$work/licenses/emscripten.txt"
cp "$emscripten/lib/emscripten-4.0.9/system/lib/libc/musl/COPYRIGHT" "$work/licenses/musl.txt"
cp "$DIST_CACHE/sources/versions.txt" "$work/licenses"
