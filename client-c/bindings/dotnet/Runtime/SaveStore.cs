#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Saveslot
{
    /// <summary>
    /// A game's saves and progress on this device, kept in step with the server in the background.
    /// Call <see cref="Poll"/> once a frame: events are raised there, and tasks end there. No other
    /// call waits for the network, and any thread may make them.
    /// </summary>
    public sealed partial class SaveStore : IDisposable
    {
        private readonly Channel channel = new Channel();
        private readonly int format;
        private readonly Action<SaveData, int>? upgrade;

        /// <summary>Opens the store. It works offline from the first launch.</summary>
        /// <exception cref="SaveslotException">For example, another copy of the game has it open.</exception>
        public SaveStore(StoreOptions options)
        {
            (format, upgrade) = (options.Format, options.Upgrade);
            try
            {
                channel.Do("open", new Arguments()
                    .Text("folder", options.Folder).Text("server", options.Server).Text("game", options.Game)
                    .Text("platform_user", options.PlatformUser).Text("device", options.Device).Text("build", options.Build)
                    .Number("format", format).Flag("keep_old_formats", upgrade != null)
                    .Text("seal_key", options.SealKey).Flag("seal_existing", options.SealExisting)
                    .Choice("on_conflict", options.OnConflict).Milliseconds("refresh_interval_ms", options.RefreshInterval)
                    .Text("ca_file", options.CaFile).Flag("allow_plain_http", options.AllowPlainHttp));
            }
            catch (SaveslotException)
            {
                channel.Close();
                throw;
            }
            AppDomain.CurrentDomain.ProcessExit += OnExit;
        }

        /// <summary>Raised by <see cref="Poll"/>, on its thread.</summary>
        public event Action<SyncEvent>? Event;

        /// <summary>How syncing stands now.</summary>
        public SyncState State => new SyncState(channel.Get("state")["state"]);

        /// <summary>Raises the events that wait, and ends the tasks of the calls that have finished.</summary>
        public void Poll()
        {
            while (channel.Poll() is JsonValue next)
                Event?.Invoke(new SyncEvent(next));
        }

        /// <summary>Polls until one of this store's tasks has ended: for a tool, or a game that is quitting.</summary>
        public T Wait<T>(Task<T> task)
        {
            for (Poll(); !task.IsCompleted; Poll())
                Thread.Sleep(1);
            return task.GetAwaiter().GetResult();
        }

        /// <summary>Sends what waits, and fetches what changed. At launch, await this before loading.</summary>
        public Task<Result> RefreshAsync(TimeSpan? timeout = null, CancellationToken cancel = default) =>
            Begin("refresh", new Arguments().Milliseconds("timeout_ms", timeout), cancel);

        /// <summary>Ok means that nothing is left only on this device.</summary>
        public Task<Result> FlushAsync(TimeSpan? timeout = null, CancellationToken cancel = default) =>
            Begin("flush", new Arguments().Milliseconds("timeout_ms", timeout), cancel);

        /// <summary>Puts what is queued on disk now. Call it when the game is about to be suspended.</summary>
        public void Persist() => channel.Do("persist");

        /// <summary>Puts what is queued on disk, and cancels the open tasks. It does not wait for the server.</summary>
        public void Dispose()
        {
            AppDomain.CurrentDomain.ProcessExit -= OnExit;
            channel.Close();
        }

        // The store stays open, since the game's own handler may come after this one, and save.
        private void OnExit(object? sender, EventArgs e) => channel.Try("persist", new Arguments(), reply => reply);

        private Task<Result> Begin(string name, Arguments arguments, CancellationToken cancel) =>
            channel.Begin(name, arguments, reply => new Result(reply), cancel);

        private Task<Result<T>> Begin<T>(string name, Arguments arguments, Converter<JsonValue, T> read, CancellationToken cancel) where T : class =>
            channel.Begin(name, arguments, reply => new Result<T>(reply, _ => read(reply["result"])), cancel);
    }
}
