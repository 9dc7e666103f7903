#nullable enable
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Saveslot
{
    public sealed partial class SaveStore
    {
        /// <summary>Changes a stat. It is on disk within a second, and counts exactly once on the server.</summary>
        public void UpdateStat(string name, double value, StatOperation operation = StatOperation.Add, string? scope = null) =>
            channel.Do("update_stat", Name(name).Text("scope", scope).Choice("operation", operation).Number("value", value));

        /// <summary>What the server last said, with this device's changes on top. With no scope, the total.</summary>
        public double GetStat(string name, string? scope = null) => channel.Get("stat", Name(name).Text("scope", scope))["value"].Number;

        /// <summary>Unlocks an achievement. It is on disk when this returns.</summary>
        public void Unlock(string achievement) => channel.Do("unlock", Name(achievement));

        /// <summary>Whether the player has the achievement.</summary>
        public bool IsUnlocked(string achievement) => channel.Get("is_unlocked", Name(achievement))["value"].Flag;

        /// <summary>Moves an entry of a journal, such as a bestiary, forward.</summary>
        public void Note(string journal, string entry, EntryState state = EntryState.New) =>
            channel.Do("note", Entry(journal, entry).Choice("state", state));

        /// <summary>How far an entry of a journal has come.</summary>
        public EntryState GetEntry(string journal, string entry) => channel.Get("entry", Entry(journal, entry))["value"].Choice<EntryState>();

        /// <summary>Changes a setting. One for <paramref name="thisDevice"/> is never sent, and hides the synced one.</summary>
        public void SetSetting(string name, string value, bool thisDevice = false) => SetSettingJson(name, Arguments.Quote(value), thisDevice);

        /// <inheritdoc cref="SetSetting(string, string, bool)"/>
        public void SetSetting(string name, double value, bool thisDevice = false) => SetSettingJson(name, Arguments.Format(value), thisDevice);

        /// <inheritdoc cref="SetSetting(string, string, bool)"/>
        public void SetSetting(string name, bool value, bool thisDevice = false) => SetSettingJson(name, value ? "true" : "false", thisDevice);

        /// <summary>The same, with any JSON but an object. Null returns to the game's default.</summary>
        public void SetSettingJson(string name, string? json, bool thisDevice = false) =>
            channel.Do("set_setting", Name(name).Value("value", json).Flag("this_device", thisDevice));

        /// <summary>A setting, or <paramref name="fallback"/> if it has no value.</summary>
        public string GetSetting(string name, string fallback) => Setting(name)?.Text ?? fallback;

        /// <inheritdoc cref="GetSetting(string, string)"/>
        public double GetSetting(string name, double fallback) => Setting(name)?.Number ?? fallback;

        /// <inheritdoc cref="GetSetting(string, string)"/>
        public bool GetSetting(string name, bool fallback) => Setting(name)?.Flag ?? fallback;

        /// <summary>A setting as JSON, or null if it has no value.</summary>
        public string? GetSettingJson(string name) => Setting(name)?.ToString();

        /// <summary>All of the game's achievements, with the player's progress.</summary>
        public Task<Result<IReadOnlyList<Achievement>>> GetAchievementsAsync(CancellationToken cancel = default) =>
            Begin("achievements", new Arguments(), result => result["achievements"].List(item => new Achievement(item)), cancel);

        /// <summary>A page of a leaderboard: by default, its top.</summary>
        public Task<Result<Leaderboard>> GetLeaderboardAsync(string name, LeaderboardQuery? query = null, CancellationToken cancel = default)
        {
            query ??= new LeaderboardQuery();
            var arguments = Name(name).Flag("around_me", query.AroundMe).Text("period", query.Period)
                .Text("cursor", query.Cursor).Number("limit", query.Limit);
            if (query.Friends is Friends friends)
                arguments.Raw("friends", new Arguments().Texts("players", friends.PlayerIds).Text("provider", friends.Provider)
                    .Texts("subjects", friends.Subjects).Texts("external_ids", friends.ExternalIds).ToString());
            return Begin("leaderboard", arguments, result => new Leaderboard(result), cancel);
        }

        private static Arguments Name(string? name) => new Arguments().Text("name", name);

        private static Arguments Entry(string journal, string entry) => new Arguments().Text("journal", journal).Text("entry", entry);

        private JsonValue? Setting(string name) => channel.Get("setting", Name(name))["value"] is { IsNull: false } value ? value : null;
    }
}
