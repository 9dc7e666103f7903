#nullable enable
namespace Saveslot
{
    /// <summary>What has happened in the background.</summary>
    public enum SyncEventType
    {
        /// <summary>The slot's latest save is on the server.</summary>
        Synced,
        /// <summary>Another device changed the slot, or with no name, the progress. Nothing is reloaded for you.</summary>
        Changed,
        /// <summary>The slot's sides are here to choose from.</summary>
        Conflict,
        /// <summary>This device earned the achievement. The detail is its title, if that is known.</summary>
        Unlocked,
        /// <summary>Syncing is interrupted, and will be retried.</summary>
        Offline,
        /// <summary>Syncing works, for the first time or again.</summary>
        Online,
        /// <summary>Everything waits on this device until the player signs in.</summary>
        SignInNeeded,
        /// <summary>The server would not take a save, a deletion or an update.</summary>
        Refused,
        /// <summary>A save on this device failed its checks.</summary>
        Damaged,
        /// <summary>What is queued can't be written yet.</summary>
        DiskError,
        /// <summary>The server won't sync with this device: the player is banned, or the game is unknown.</summary>
        Denied,
        /// <summary>A save was kept without a field, such as a label, that could not be stored.</summary>
        FieldDropped,
    }

    /// <summary>An event from <see cref="SaveStore.Poll"/>.</summary>
    public sealed class SyncEvent
    {
        internal SyncEvent(JsonValue json)
        {
            Type = json["event"].Choice<SyncEventType>();
            Name = json["name"].Text ?? "";
            Code = json["code"].Text ?? "";
            Detail = json["detail"].Text ?? "";
        }

        /// <summary>What happened.</summary>
        public SyncEventType Type { get; }

        /// <summary>The slot, achievement, stat, journal or setting; or empty.</summary>
        public string Name { get; }

        /// <summary>The cause, for programs; or empty.</summary>
        public string Code { get; }

        /// <summary>The cause, as a sentence; or empty.</summary>
        public string Detail { get; }
    }

    /// <summary>An upload or a download, begun or waiting.</summary>
    public sealed class Transfer
    {
        internal Transfer(JsonValue json)
        {
            Slot = json["slot"].Text ?? "";
            IsUpload = json["is_upload"].Flag;
            DoneBytes = json["done_bytes"].Integer;
            TotalBytes = json["total_bytes"].Integer;
        }

        /// <summary>The slot's name.</summary>
        public string Slot { get; }

        /// <summary>Whether it goes to the server.</summary>
        public bool IsUpload { get; }

        /// <summary>The bytes so far.</summary>
        public long DoneBytes { get; }

        /// <summary>The bytes in all. This shrinks if only a part has to travel.</summary>
        public long TotalBytes { get; }
    }

    /// <summary>How syncing stands.</summary>
    public sealed class SyncState
    {
        internal SyncState(JsonValue json)
        {
            PlayerId = json["player_id"].Text ?? "";
            Username = json["username"].Text ?? "";
            Guest = json["guest"].Flag;
            Online = json["online"].Flag;
            SignInNeeded = json["sign_in_needed"].Flag;
            Refreshed = json["refreshed"].Flag;
            PendingSaves = json["pending_saves"].Integer;
            PendingUpdates = json["pending_updates"].Integer;
            Code = json["code"].Text ?? "";
            Detail = json["detail"].Text ?? "";
        }

        /// <summary>To show, for support. Empty until the server has been reached.</summary>
        public string PlayerId { get; }

        /// <summary>Empty if the player has none.</summary>
        public string Username { get; }

        /// <summary>Nothing but its devices leads to the account.</summary>
        public bool Guest { get; }

        /// <summary>The latest sync reached the server.</summary>
        public bool Online { get; }

        /// <summary>Syncing waits for the player to sign in.</summary>
        public bool SignInNeeded { get; }

        /// <summary>The server's list of slots has been seen since opening or signing in.</summary>
        public bool Refreshed { get; }

        /// <summary>Saves that are not on the server yet.</summary>
        public long PendingSaves { get; }

        /// <summary>Changes of progress that are not on the server yet.</summary>
        public long PendingUpdates { get; }

        /// <summary>Why the latest sync fell short, for programs; or empty.</summary>
        public string Code { get; }

        /// <summary>The same, as a sentence.</summary>
        public string Detail { get; }
    }
}
