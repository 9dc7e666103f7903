#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Saveslot
{
    /// <summary>saveslot_flat.h. Every type is blittable, and nothing calls back.</summary>
    internal static class Native
    {
        public const int Version = 1;
        private const string Library = "saveslot";
        private const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_version")]
        public static extern int GetVersion();

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_new")]
        public static extern int New();

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_close")]
        public static extern void Close(int handle);

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_call")]
        public static extern int Call(int handle, byte[] name, byte[] json, int jsonSize, ref byte bytes, int size);

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_begin")]
        public static extern int Begin(int handle, byte[] name, byte[] json, int jsonSize);

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_cancel")]
        public static extern void Cancel(int handle, int call);

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_poll")]
        public static extern int Poll(int handle);

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_reply")]
        public static extern IntPtr Reply(int handle);

        [DllImport(Library, CallingConvention = C, EntryPoint = "saveslot_flat_file")]
        public static extern IntPtr File(int handle, int index);
    }
}
