#nullable enable
using System;
using System.Collections.Generic;

namespace Saveslot
{
    /// <summary>What happens when two devices have both carried on from one save.</summary>
    public enum ConflictPolicy
    {
        /// <summary>The player chooses.</summary>
        KeepBoth,
        /// <summary>The latest write wins.</summary>
        Overwrite,
        /// <summary>The higher playtime wins.</summary>
        Playtime,
        /// <summary>The higher progress wins.</summary>
        Progress,
    }

    /// <summary>How to open a <see cref="SaveStore"/>.</summary>
    public sealed class StoreOptions
    {
        /// <summary>Required: the store's own folder, which is made if need be.</summary>
        public string Folder { get; set; } = "";

        /// <summary>Such as "https://saves.example.com". With none, everything stays on this device.</summary>
        public string? Server { get; set; }

        /// <summary>The game's id on the server. The default is "default".</summary>
        public string? Game { get; set; }

        /// <summary>Such as the SteamID, which is known offline too. Each user gets a store of their own.</summary>
        public string? PlatformUser { get; set; }

        /// <summary>A name for this device, shown beside each save.</summary>
        public string? Device { get; set; }

        /// <summary>The game's version, shown beside each save.</summary>
        public string? Build { get; set; }

        /// <summary>The format of the saves that this build writes.</summary>
        public int Format { get; set; }

        /// <summary>Turns a save of the given format into one of the next. It runs in memory, once for each step.</summary>
        public Action<SaveData, int>? Upgrade { get; set; }

        /// <summary>16 bytes or more: saves on this device are encrypted and signed.</summary>
        public string? SealKey { get; set; }

        /// <summary>Accept a store that was made without a key, and seal it.</summary>
        public bool SealExisting { get; set; }

        /// <summary>The default keeps both.</summary>
        public ConflictPolicy OnConflict { get; set; }

        /// <summary>How often to look for changes: 60 s by default, or if negative, only when asked.</summary>
        public TimeSpan? RefreshInterval { get; set; }

        /// <summary>Certificates to trust in place of the system's.</summary>
        public string? CaFile { get; set; }

        /// <summary>Allow plain HTTP to hosts other than this one.</summary>
        public bool AllowPlainHttp { get; set; }
    }

    /// <summary>What goes with a save.</summary>
    public sealed class SaveOptions
    {
        /// <summary>Text for a list of saves.</summary>
        public string? Label { get; set; }

        /// <summary>The game's own fields, as a JSON object.</summary>
        public string? MetaJson { get; set; }

        /// <summary>How long the game has been played.</summary>
        public TimeSpan Playtime { get; set; }

        /// <summary>How far it has come, on the game's own scale.</summary>
        public double Progress { get; set; }

        /// <summary>Copy the bytes and return. They reach the disk moments later.</summary>
        public bool Queued { get; set; }

        /// <summary>It continues nothing. If the slot holds a save, this throws with <see cref="Status.Conflict"/>: ask, then set <see cref="Replace"/> or <see cref="KeepBoth"/>.</summary>
        public bool NewGame { get; set; }

        /// <summary>A new game, in place of what the slot holds.</summary>
        public bool Replace { get; set; }

        /// <summary>If it continues nothing and the slot holds a save, make a conflict.</summary>
        public bool KeepBoth { get; set; }

        /// <summary>For a new game: deleting it erases it on every device.</summary>
        public bool Permadeath { get; set; }

        /// <summary>A merge of the sides of the slot's conflict, which it settles.</summary>
        public bool Resolve { get; set; }

        /// <summary>The id of the save that this one continues. The default is the last that was loaded or saved.</summary>
        public long Continues { get; set; }
    }

    /// <summary>What becomes of a guest's saves and progress when the device signs in to an account.</summary>
    public enum GuestData
    {
        /// <summary>If there are any, refuse with the code "guest_has_data".</summary>
        Ask,
        /// <summary>They join the account's.</summary>
        Merge,
        /// <summary>They stay the guest's, and come back on signing out.</summary>
        Keep,
    }

    /// <summary>A way into an account. With none, a guest whom the server has lost starts afresh, and sends what this device holds.</summary>
    public sealed class Credentials
    {
        /// <summary>With a password.</summary>
        public string? Username { get; set; }

        /// <summary>With a recovery code, this becomes the new password.</summary>
        public string? Password { get; set; }

        /// <summary>One of those that registering gave.</summary>
        public string? RecoveryCode { get; set; }

        /// <summary>A provider of the game's, such as "steam".</summary>
        public string? Provider { get; set; }

        /// <summary>The provider's ID token, or the hex of a Steam ticket.</summary>
        public string? Ticket { get; set; }

        /// <summary>A player's token from the studio's own back end.</summary>
        public string? Token { get; set; }

        /// <summary>From another of the player's devices.</summary>
        public string? PairingCode { get; set; }
    }

    /// <summary>Players, by any of their ids. Those who don't play the game are left out.</summary>
    public sealed class Friends
    {
        /// <summary>The server's own ids.</summary>
        public IEnumerable<string>? PlayerIds { get; set; }

        /// <summary>Such as "steam".</summary>
        public string? Provider { get; set; }

        /// <summary>That provider's ids.</summary>
        public IEnumerable<string>? Subjects { get; set; }

        /// <summary>The ids that the studio's own back end gave them.</summary>
        public IEnumerable<string>? ExternalIds { get; set; }
    }

    /// <summary>Which page of a leaderboard to fetch.</summary>
    public sealed class LeaderboardQuery
    {
        /// <summary>Centre the page on the player.</summary>
        public bool AroundMe { get; set; }

        /// <summary>"previous", or a date. The default is the current one.</summary>
        public string? Period { get; set; }

        /// <summary>An earlier page's <see cref="Leaderboard.NextCursor"/>.</summary>
        public string? Cursor { get; set; }

        /// <summary>If set, only these players and the caller are ranked.</summary>
        public Friends? Friends { get; set; }

        /// <summary>How many rows; 0 for the server's default.</summary>
        public int Limit { get; set; }
    }
}
