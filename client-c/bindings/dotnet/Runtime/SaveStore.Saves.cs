#nullable enable
using System;
using System.Collections.Generic;
using System.IO;
using System.Threading;
using System.Threading.Tasks;

namespace Saveslot
{
    public sealed partial class SaveStore
    {
        /// <summary>
        /// Saves, and returns once the save is on this device's disk. It continues the save that was last
        /// loaded or saved in the slot. If another device's has arrived since, both are kept, as a conflict.
        /// </summary>
        /// <exception cref="SaveslotException">Nothing was saved.</exception>
        public void Save(string slot, ReadOnlySpan<byte> data, SaveOptions? options = null) =>
            channel.Do("save", Draft(slot, options), data);

        /// <summary>Saves several files as one, by their paths: such as "save" and "cover.png".</summary>
        /// <exception cref="SaveslotException">Nothing was saved.</exception>
        public void Save(string slot, IReadOnlyDictionary<string, byte[]> files, SaveOptions? options = null)
        {
            using var bytes = new MemoryStream();
            var list = new List<Arguments>();
            foreach (var file in files)
            {
                bytes.Write(file.Value);
                list.Add(new Arguments().Text("path", file.Key).Number("size", file.Value.Length));
            }
            channel.Do("save", Draft(slot, options).Raw("files", $"[{string.Join(",", list)}]"), bytes.GetBuffer().AsSpan(0, (int)bytes.Length));
        }

        /// <summary>
        /// Loads and upgrades the slot's save. <see cref="Status.NoSave"/> and <see cref="Status.NotSynced"/>
        /// both leave the game free to start anew. Any other status is a failure, and the save is unchanged.
        /// </summary>
        public Result<SaveData> Load(string slot) => Read("load", Slot(slot));

        /// <summary>Any copy, such as a cover or a side of a conflict, without continuing from it.</summary>
        public Result<SaveData> Peek(SaveInfo info) => Read("peek", Id(info));

        /// <summary>The slots, by name. Until <see cref="SyncState.Refreshed"/>, the server may have more.</summary>
        public IReadOnlyList<SaveInfo> List() => Infos(channel.Get("list")["slots"]);

        /// <summary>One slot, as the list would show it.</summary>
        public Result<SaveInfo> Describe(string slot) => channel.Try("describe", Slot(slot), reply => new SaveInfo(reply["info"]));

        /// <summary>Deletes the save that the game last saw in the slot. One that has arrived since survives.</summary>
        public Result Delete(string slot) => channel.Try("delete", Slot(slot), reply => reply);

        /// <summary>The sides of the slot's conflict: none if it has no conflict.</summary>
        public IReadOnlyList<SaveInfo> Sides(string slot) => Infos(channel.Get("sides", Slot(slot))["sides"]);

        /// <summary>Settles a conflict for one side. Load again afterwards. <see cref="Status.Conflict"/> means that the sides have changed.</summary>
        public Result Choose(SaveInfo side) => channel.Try("choose", Id(side), reply => reply);

        /// <summary>Fetches one slot ahead of all else, and waits for no other.</summary>
        public Task<Result> FetchAsync(string slot, TimeSpan? timeout = null, CancellationToken cancel = default) =>
            Begin("fetch", Slot(slot).Milliseconds("timeout_ms", timeout), cancel);

        /// <summary>The slot's transfer, or with no slot, any; or null.</summary>
        public Transfer? GetTransfer(string? slot = null) =>
            channel.Get("transfer", Slot(slot))["transfer"] is { IsNull: false } transfer ? new Transfer(transfer) : null;

        /// <summary>The slot's versions on the server, newest first.</summary>
        public Task<Result<IReadOnlyList<SaveInfo>>> GetHistoryAsync(string slot, CancellationToken cancel = default) =>
            Begin("history", Slot(slot), result => Infos(result["versions"]), cancel);

        /// <summary>Makes a version from the history the slot's save. Load again afterwards.</summary>
        public Task<Result> RestoreAsync(string slot, SaveInfo version, CancellationToken cancel = default) =>
            Begin("restore", Slot(slot).Text("version", version.Rev), cancel);

        /// <summary>The operator's templates. Each one's name is its <see cref="SaveInfo.Slot"/>.</summary>
        public Task<Result<IReadOnlyList<SaveInfo>>> GetTemplatesAsync(CancellationToken cancel = default) =>
            Begin("templates", new Arguments(), result => Infos(result["templates"]), cancel);

        /// <summary>Starts a playthrough in an empty slot from a template.</summary>
        public Task<Result> StartAsync(string slot, string template, bool permadeath = false, CancellationToken cancel = default) =>
            Begin("start", Slot(slot).Text("template", template).Flag("permadeath", permadeath), cancel);

        private static Arguments Slot(string? slot) => new Arguments().Text("slot", slot);

        private static Arguments Id(SaveInfo info) => new Arguments().Number("id", info.Id);

        private static IReadOnlyList<SaveInfo> Infos(JsonValue list) => list.List(item => new SaveInfo(item));

        private static Arguments Draft(string slot, SaveOptions? options) => options == null ? Slot(slot) : Slot(slot)
            .Text("label", options.Label).Value("meta", options.MetaJson)
            .Number("playtime", options.Playtime.TotalSeconds).Number("progress", options.Progress)
            .Flag("queued", options.Queued).Flag("new_game", options.NewGame).Flag("replace", options.Replace)
            .Flag("keep_both", options.KeepBoth).Flag("permadeath", options.Permadeath).Flag("resolve", options.Resolve)
            .Number("continues", options.Continues);

        private Result<SaveData> Read(string call, Arguments arguments)
        {
            var result = channel.Try(call, arguments, reply => new SaveData(reply, channel));
            for (int from = result.Ok ? result.Value.Info.Format : format; from < format; from++)
                upgrade?.Invoke(result.Value, from);
            return result;
        }
    }
}
