#nullable enable
using System;
using System.Collections.Generic;

namespace Saveslot
{
    /// <summary>How a value changes a stat.</summary>
    public enum StatOperation
    {
        /// <summary>It is added.</summary>
        Add,
        /// <summary>It takes the stat's place.</summary>
        Set,
        /// <summary>The higher is kept.</summary>
        Max,
        /// <summary>The lower is kept.</summary>
        Min,
    }

    /// <summary>A journal's entry only moves forward through these.</summary>
    public enum EntryState
    {
        /// <summary>Not found yet.</summary>
        Absent,
        /// <summary>Found, and not looked at.</summary>
        New,
        /// <summary>Looked at.</summary>
        Seen,
    }

    /// <summary>An achievement, as the server knows it.</summary>
    public sealed class Achievement
    {
        internal Achievement(JsonValue json)
        {
            Id = json["id"].Text ?? "";
            Name = json["name"].Text;
            Description = json["description"].Text;
            Hidden = json["hidden"].Flag;
            UnlockedAt = json["unlocked_at"].Time;
            Progress = json["progress"]["value"].Number;
            Target = json["progress"]["target"].Number;
            Rarity = json["rarity"].Number;
        }

        /// <summary>What the game calls it.</summary>
        public string Id { get; }

        /// <summary>Its title; null while it is hidden.</summary>
        public string? Name { get; }

        /// <summary>Null while it is hidden.</summary>
        public string? Description { get; }

        /// <summary>It is a secret until it is unlocked.</summary>
        public bool Hidden { get; }

        /// <summary>Null while it is locked.</summary>
        public DateTimeOffset? UnlockedAt { get; }

        /// <summary>The 640 of "640 of 1000".</summary>
        public double Progress { get; }

        /// <summary>The 1000; or 0 if there is nothing to count.</summary>
        public double Target { get; }

        /// <summary>The share of players who have it.</summary>
        public double Rarity { get; }
    }

    /// <summary>A leaderboard's row.</summary>
    public sealed class Ranking
    {
        internal Ranking(JsonValue json)
        {
            Rank = json["rank"].Integer;
            Estimated = json["estimated"].Flag;
            PlayerId = json["player"]["id"].Text ?? "";
            DisplayName = json["player"]["display_name"].Text ?? "";
            Value = json["value"].Exact;
        }

        /// <summary>From 1.</summary>
        public long Rank { get; }

        /// <summary>The rank is too far down to be exact.</summary>
        public bool Estimated { get; }

        /// <summary>Whose row it is.</summary>
        public string PlayerId { get; }

        /// <summary>Their name, to show.</summary>
        public string DisplayName { get; }

        /// <summary>Their score.</summary>
        public decimal Value { get; }
    }

    /// <summary>A page of a leaderboard.</summary>
    public sealed class Leaderboard
    {
        internal Leaderboard(JsonValue json)
        {
            Entries = json["entries"].List(entry => new Ranking(entry));
            Me = json["me"].IsNull ? null : new Ranking(json["me"]);
            NextCursor = json["next_cursor"].Text;
        }

        /// <summary>Best first.</summary>
        public IReadOnlyList<Ranking> Entries { get; }

        /// <summary>The player's own row, if they have one.</summary>
        public Ranking? Me { get; }

        /// <summary>Asks for the next page; null on the last.</summary>
        public string? NextCursor { get; }
    }
}
