#!/bin/sh
# Usage: [ONLY='PROTECTION...'] check.sh FILE...
# Looks in each program or library for what the hardening flags leave there.
set -eu
export LC_ALL=C

all='random_address read_only_relocations unexecutable_stack checked_buffers stack_protector
     stack_probes branch_targets'

shows() {
    readelf --all --wide "$file" | grep -Eq "$1"
}

count_instructions() {
    objdump --disassemble "$file" | grep -Ecw "$1"
}

has() {
    case $1 in
    random_address) shows 'Type: +DYN' && ! shows TEXTREL ;;
    read_only_relocations) shows GNU_RELRO && shows BIND_NOW ;;
    unexecutable_stack) shows 'GNU_STACK.* RW ' ;;
    checked_buffers) shows ' __[a-z]+_chk@' ;;
    stack_protector) shows __stack_chk_fail ;;
    # A large frame grows a page at a time. On arm64 the step is 64 KiB, which few frames reach.
    stack_probes) ! shows X86-64 || [ "$(count_instructions 'sub +.0x1000,%rsp')" -gt 0 ] ;;
    # The C library's start-up code brings a few of its own.
    branch_targets) ! shows 'X86-64|AArch64' || [ "$(count_instructions 'endbr64|bti|paciasp')" -gt 50 ] ;;
    *) false ;;
    esac
}

status=0
for file; do
    lacking=
    for protection in ${ONLY:-$all}; do
        has "$protection" || lacking="$lacking $protection"
    done
    echo "$file lacks:${lacking:- nothing}"
    [ -z "$lacking" ] || status=1
done
exit $status
