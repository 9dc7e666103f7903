#nullable enable
using System;

namespace Saveslot
{
    /// <summary>The player, as the server knows them.</summary>
    public sealed class Profile
    {
        internal Profile(JsonValue json)
        {
            Id = json["id"].Text ?? "";
            Username = json["username"].Text;
            DisplayName = json["display_name"].Text;
            Guest = json["guest"].Flag;
            StoredBytes = json["usage"]["stored_bytes"].Integer;
            StoredBytesLimit = json["limits"]["stored_bytes"].Integer;
        }

        /// <summary>To show, for support.</summary>
        public string Id { get; }

        /// <summary>Null if they have none.</summary>
        public string? Username { get; }

        /// <summary>Their name on leaderboards.</summary>
        public string? DisplayName { get; }

        /// <summary>Only their devices lead to this account.</summary>
        public bool Guest { get; }

        /// <summary>What their saves and history take.</summary>
        public long StoredBytes { get; }

        /// <summary>The most that those may take.</summary>
        public long StoredBytesLimit { get; }
    }

    /// <summary>The player's account with a provider.</summary>
    public sealed class Identity
    {
        internal Identity(JsonValue json)
        {
            Provider = json["provider"].Text ?? "";
            Subject = json["subject"].Text ?? "";
        }

        /// <summary>The provider's name, such as "steam".</summary>
        public string Provider { get; }

        /// <summary>The provider's id for the player.</summary>
        public string Subject { get; }
    }

    /// <summary>A code that signs another device in to the player's account, once.</summary>
    public sealed class Pairing
    {
        internal Pairing(JsonValue json)
        {
            Code = json["pairing_code"].Text ?? "";
            ExpiresAt = json["expires_at"].Time ?? default;
        }

        /// <summary>To show to the player.</summary>
        public string Code { get; }

        /// <summary>When it stops working.</summary>
        public DateTimeOffset ExpiresAt { get; }
    }
}
