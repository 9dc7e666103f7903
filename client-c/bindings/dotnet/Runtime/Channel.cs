#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Saveslot
{
    /// <summary>One flat handle, made safe for any thread, with a task for each network call.</summary>
    internal sealed class Channel
    {
        private readonly object gate = new object();
        private readonly Dictionary<int, Action<JsonValue?>> calls = new Dictionary<int, Action<JsonValue?>>();
        private readonly int handle;

        public Channel()
        {
            if (Native.GetVersion() != Native.Version)
                throw new NotSupportedException("The native saveslot library is of another version than this package.");
            handle = Native.New();
        }

        private static byte[] Utf8(object? text) => Encoding.UTF8.GetBytes(text?.ToString() ?? "");

        private JsonValue Reply() => JsonValue.Parse(Marshal.PtrToStringUTF8(Native.Reply(handle)));

        private bool Send(string name, Arguments? arguments, ReadOnlySpan<byte> bytes)
        {
            byte[] json = Utf8(arguments);
            return Native.Call(handle, Utf8(name + "\0"), json, json.Length, ref MemoryMarshal.GetReference(bytes), bytes.Length) == 0;
        }

        /// <summary>A local call that throws if it fails, and whose reply is not needed.</summary>
        public void Do(string name, Arguments? arguments = null, ReadOnlySpan<byte> bytes = default)
        {
            lock (gate)
            {
                if (!Send(name, arguments, bytes))
                    throw new SaveslotException(new Result(Reply()));
            }
        }

        /// <summary>The same, with its reply.</summary>
        public JsonValue Get(string name, Arguments? arguments = null)
        {
            lock (gate)
            {
                Do(name, arguments);
                return Reply();
            }
        }

        /// <summary>A local call that may fail. <paramref name="read"/> may use <see cref="File"/>.</summary>
        public Result<T> Try<T>(string name, Arguments arguments, Converter<JsonValue, T> read) where T : class
        {
            lock (gate)
            {
                Send(name, arguments, default);
                return new Result<T>(Reply(), read);
            }
        }

        public byte[] File(int index, long size)
        {
            var bytes = new byte[size];
            Marshal.Copy(Native.File(handle, index), bytes, 0, bytes.Length);
            return bytes;
        }

        /// <summary>The task ends in <see cref="Poll"/>, and what awaits it goes on from there.</summary>
        public Task<T> Begin<T>(string name, Arguments arguments, Converter<JsonValue, T> read, CancellationToken cancel)
        {
            if (cancel.IsCancellationRequested)
                return Task.FromCanceled<T>(cancel);
            var ending = new TaskCompletionSource<T>();
            byte[] json = Utf8(arguments);
            lock (gate)
            {
                int id = Native.Begin(handle, Utf8(name + "\0"), json, json.Length);
                if (id == 0)
                    return Task.FromResult(read(Reply()));
                var registration = cancel.Register(() => Cancel(id));
                calls[id] = reply =>
                {
                    registration.Dispose();
                    if (reply == null || reply["status"].Text == "cancelled")
                        ending.TrySetCanceled(cancel);
                    else
                        ending.SetResult(read(reply));
                };
            }
            return ending.Task;
        }

        private void Cancel(int id)
        {
            lock (gate)
                Native.Cancel(handle, id);
        }

        /// <summary>Ends the tasks of the calls that have finished. Returns the next other event, or null.</summary>
        public JsonValue? Poll()
        {
            while (true)
            {
                JsonValue reply;
                Action<JsonValue?>? ending;
                lock (gate)
                {
                    if (Native.Poll(handle) == 0)
                    {
                        if (calls.Count > 0 && IsClosed())
                            break;
                        return null;
                    }
                    reply = Reply();
                    if (!calls.Remove((int)reply["call"].Integer, out ending))
                        return reply;
                }
                ending(reply);
            }
            Close();
            return null;
        }

        // Opening the folder again closes this handle. Parsing the reply to learn that would make garbage in each frame.
        private bool IsClosed() => Native.Reply(handle) == Native.Reply(0);

        public void Close()
        {
            List<Action<JsonValue?>> abandoned;
            lock (gate)
            {
                Native.Close(handle);
                abandoned = new List<Action<JsonValue?>>(calls.Values);
                calls.Clear();
            }
            abandoned.ForEach(ending => ending(null));
        }
    }
}
