# shellcheck shell=sh
# Sourced with DIST_CACHE set. Puts the .NET 8 SDK on the PATH; later ones can't build netstandard2.1 offline.

export DOTNET_ROOT="$DIST_CACHE/dotnet-8/lib/dotnet" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 \
    DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false \
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 MSBUILDDISABLENODEREUSE=1
[ -e "$DOTNET_ROOT/dotnet" ] || micromamba create --quiet --yes --prefix "$DIST_CACHE/dotnet-8" \
    --override-channels --channel conda-forge dotnet-sdk=8
PATH=$DOTNET_ROOT:$PATH
