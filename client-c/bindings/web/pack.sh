#!/bin/sh
# Usage: pack.sh COMPILED OUT VERSION
# Writes the npm package in OUT, with what compile.sh wrote in COMPILED.
set -eu

here=client-c/bindings/web
compiled=$1 out=$2 version=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
package=$work/package
mkdir -p "$out" "$package"

cp -R $here/src/*.js "$compiled/compiled.js" "$compiled/compiled.wasm" "$compiled/licenses" "$package"
cp docs/web.md "$package/README.md"
sed "s/@VERSION@/$version/" $here/package.json.in >"$package/package.json"
tests/node_modules/.bin/tsc --project $here --noEmit false --declaration --emitDeclarationOnly --outDir "$work/types"
cp "$work/types/bindings/web/src/index.d.ts" "$package"
npm pack --silent --pack-destination "$out" "$package" >/dev/null
echo "Wrote $out"
