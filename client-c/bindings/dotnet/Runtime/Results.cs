#nullable enable
using System;

namespace Saveslot
{
    /// <summary>How a call ended.</summary>
    public enum Status
    {
        /// <summary>It worked.</summary>
        Ok,
        /// <summary>The server says that the slot holds no save, or the game deleted it.</summary>
        NoSave,
        /// <summary>There is no save here, and whether the server has one is not known yet. A new game is still safe.</summary>
        NotSynced,
        /// <summary>A new game met a save, or a conflict's sides have changed. Ask the player.</summary>
        Conflict,
        /// <summary>The server would refuse the same call again. The code says why.</summary>
        Refused,
        /// <summary>Everything waits on this device until the player signs in.</summary>
        SignInNeeded,
        /// <summary>The server is busy, full or failing.</summary>
        RetryLater,
        /// <summary>The server is out of reach. Nothing is lost, and syncing goes on.</summary>
        Offline,
        /// <summary>The answer was not the server's.</summary>
        BadReply,
        /// <summary>The time ran out. Syncing goes on.</summary>
        TimedOut,
        /// <summary>The call was cancelled.</summary>
        Cancelled,
        /// <summary>An argument is wrong.</summary>
        Invalid,
        /// <summary>This device's disk could not be read or written.</summary>
        FileError,
        /// <summary>Memory ran out.</summary>
        NoMemory,
        /// <summary>The save fails its checks, and no sound copy is within reach.</summary>
        Damaged,
        /// <summary>A newer format, an upgrade that failed, or the store of another game or seal key.</summary>
        Incompatible,
        /// <summary>Another copy of the game has the store open.</summary>
        InUse,
    }

    /// <summary>The outcome of a call that can fail in ordinary play, as when the device is offline.</summary>
    public class Result
    {
        internal Result(JsonValue reply) =>
            (Status, Code, Detail) = (reply["status"].Choice<Status>(), reply["code"].Text ?? "ok", reply["detail"].Text ?? "");

        /// <summary>How it ended.</summary>
        public Status Status { get; }

        /// <summary>Whether it worked.</summary>
        public bool Ok => Status == Status.Ok;

        /// <summary>The cause, for programs, such as "guest_has_data".</summary>
        public string Code { get; }

        /// <summary>The cause, as a sentence.</summary>
        public string Detail { get; }

        /// <inheritdoc/>
        public override string ToString() => Ok ? "Ok" : $"{Status}: {Detail}";
    }

    /// <summary>An outcome that has a value if it worked.</summary>
    public sealed class Result<T> : Result where T : class
    {
        private readonly T? value;

        internal Result(JsonValue reply, Converter<JsonValue, T> read) : base(reply) => value = Ok ? read(reply) : null;

        /// <summary>The value.</summary>
        /// <exception cref="SaveslotException">The call did not work.</exception>
        public T Value => value ?? throw new SaveslotException(this);
    }

    /// <summary>A failure that a game must not miss, such as a save that did not reach the disk.</summary>
    public sealed class SaveslotException : Exception
    {
        internal SaveslotException(Result result) : base(result.Detail) => (Status, Code) = (result.Status, result.Code);

        /// <summary>The kind of failure.</summary>
        public Status Status { get; }

        /// <summary>The cause, for programs.</summary>
        public string Code { get; }
    }
}
