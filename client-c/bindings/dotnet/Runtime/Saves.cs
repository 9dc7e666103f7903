#nullable enable
using System;
using System.Collections.Generic;

namespace Saveslot
{
    /// <summary>A save, without its bytes.</summary>
    public sealed class SaveInfo
    {
        private const double MaxSeconds = 9e11; // about the most that a TimeSpan holds

        internal SaveInfo(JsonValue json)
        {
            Id = json["id"].Integer;
            Slot = json["slot"].Text ?? "";
            Label = json["label"].Text;
            MetaJson = json["meta"].IsNull ? "{}" : json["meta"].ToString();
            Device = json["device"].Text;
            Build = json["build"].Text;
            Rev = json["rev"].Text;
            SavedAt = json["saved_at"].Time;
            PlayedAt = json["played_at"].Time;
            Playtime = TimeSpan.FromSeconds(Math.Clamp(json["playtime"].Number, -MaxSeconds, MaxSeconds));
            Progress = json["progress"].Number;
            Size = json["size"].Integer;
            Format = (int)json["format"].Integer;
            Permadeath = json["permadeath"].Flag;
            Refusal = json["refusal"].Text;
            Outdated = json["outdated"].Flag;
            Conflict = json["conflict"].Flag;
            Mine = json["mine"].Flag;
            Deleted = json["deleted"].Flag;
            Ancestor = json["ancestor"].Flag;
        }

        /// <summary>Names this copy in this store; 0 if it is not here.</summary>
        public long Id { get; }

        /// <summary>The slot's name.</summary>
        public string Slot { get; }

        /// <summary>The text that the game gave it.</summary>
        public string? Label { get; }

        /// <summary>The game's own fields, as a JSON object.</summary>
        public string MetaJson { get; }

        /// <summary>Where it was saved.</summary>
        public string? Device { get; }

        /// <summary>The version of the game that saved it.</summary>
        public string? Build { get; }

        /// <summary>Names it on the server; null while it is stored only here.</summary>
        public string? Rev { get; }

        /// <summary>When it reached the server.</summary>
        public DateTimeOffset? SavedAt { get; }

        /// <summary>When it was played, if that is known.</summary>
        public DateTimeOffset? PlayedAt { get; }

        /// <summary>How long the game had been played.</summary>
        public TimeSpan Playtime { get; }

        /// <summary>How far it had come.</summary>
        public double Progress { get; }

        /// <summary>The bytes of all its files.</summary>
        public long Size { get; }

        /// <summary>The format that it was saved in, before any upgrade.</summary>
        public int Format { get; }

        /// <summary>Whether deleting it erases it everywhere.</summary>
        public bool Permadeath { get; }

        /// <summary>Why the server has not taken it, or null.</summary>
        public string? Refusal { get; }

        /// <summary>The server is known to have a newer save, which is not here yet.</summary>
        public bool Outdated { get; }

        /// <summary>The slot has sides to choose from.</summary>
        public bool Conflict { get; }

        /// <summary>Of the sides of a conflict, the one that loading gives.</summary>
        public bool Mine { get; }

        /// <summary>This side deleted the slot.</summary>
        public bool Deleted { get; }

        /// <summary>This is where the sides parted.</summary>
        public bool Ancestor { get; }
    }

    /// <summary>Where a loaded save came from.</summary>
    public enum Recovery
    {
        /// <summary>It is the slot's own.</summary>
        Intact,
        /// <summary>The save was damaged, and this is the server's copy.</summary>
        FromServer,
        /// <summary>The save was damaged, and this is the one before it.</summary>
        FromPrevious,
    }

    /// <summary>A loaded save.</summary>
    public sealed class SaveData
    {
        private readonly string mainPath = "save";

        internal SaveData(JsonValue json, Channel channel)
        {
            var files = json["files"].List(file => file);
            for (int i = 0; i < files.Count; i++)
                Files[files[i]["path"].Text!] = channel.File(i, files[i]["size"].Integer);
            if (!json["main_file"].IsNull)
                mainPath = files[(int)json["main_file"].Integer]["path"].Text!;
            Info = new SaveInfo(json["info"]);
            Recovery = json["recovery"].Choice<Recovery>();
        }

        /// <summary>Each file's bytes, by its path.</summary>
        public Dictionary<string, byte[]> Files { get; } = new Dictionary<string, byte[]>();

        /// <summary>The bytes of the file "save", or of the only file.</summary>
        /// <exception cref="KeyNotFoundException">There are several, and none is "save".</exception>
        public byte[] Data
        {
            get => Files[mainPath];
            set => Files[mainPath] = value;
        }

        /// <summary>Its fields.</summary>
        public SaveInfo Info { get; }

        /// <summary>Whether it stands in for a damaged save.</summary>
        public Recovery Recovery { get; }
    }
}
