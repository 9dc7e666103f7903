// What is particular to C#, and the calls that the story leaves out.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;
using Saveslot;

internal static class Checks
{
    private static readonly byte[] One = { 1 }, Two = { 0, 255 };

    private static void Equal<T>(T got, T wanted, [CallerLineNumber] int line = 0)
    {
        if (!Equals(got, wanted))
            throw new InvalidOperationException($"line {line}: wanted {wanted}, got {got}");
    }

    private static T Thrown<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T thrown) { return thrown; }
        throw new InvalidOperationException($"no {typeof(T).Name} was thrown");
    }

    public static void Run(string folder, string server, string silentServer)
    {
        LocalCalls(folder + "/local");
        NetworkCalls(folder + "/network", server);
        Cancelling(folder + "/cancel", silentServer);
        OpeningAgain(folder + "/again", silentServer);
        Unity(folder + "/unity", server);
        Page.FiveLines(folder + "/page", server);
        SaveAtExit(folder + "/exit");
    }

    private static void SaveAtExit(string folder)
    {
        var store = new SaveStore(new StoreOptions { Folder = folder });
        AppDomain.CurrentDomain.ProcessExit += (sender, e) =>
        {
            store.Save("a", One);
            Console.WriteLine("checked");
        };
    }

    private static void LocalCalls(string folder)
    {
        using var store = new SaveStore(new StoreOptions { Folder = folder, OnConflict = ConflictPolicy.Playtime });
        const string label = "a \"b\" \\ Zoë 🙂", meta = "{\"seed\":18446744073709551615}";
        store.Save("a", new Dictionary<string, byte[]> { ["save"] = Two, ["empty"] = Array.Empty<byte>() },
            new SaveOptions { Label = label, MetaJson = meta, Playtime = TimeSpan.FromSeconds(1.5), Progress = 0.25 });
        var save = store.Load("a").Value;
        Equal((save.Data.SequenceEqual(Two), save.Files["empty"].Length, save.Recovery), (true, 0, Recovery.Intact));
        Equal((save.Info.Label, save.Info.MetaJson, save.Info.Playtime.TotalSeconds, save.Info.Progress), (label, meta, 1.5, 0.25));

        Equal(Thrown<SaveslotException>(() => store.Save("a", One, new SaveOptions { NewGame = true })).Status, Status.Conflict);
        Equal(Thrown<SaveslotException>(() => store.UpdateStat("gold", double.NaN)).Status, Status.Invalid);
        Thrown<FormatException>(() => store.Save("a", One, new SaveOptions { MetaJson = "{}, \"replace\": true" }));
        store.Save("empty", ReadOnlySpan<byte>.Empty);
        Equal(store.Describe("empty").Value.Size, 0L);
        Equal(store.Delete("empty").Ok, true);
        Equal(store.List().Single().Slot, "a");
        Equal(Thrown<SaveslotException>(() => _ = store.Load("empty").Value).Status, Status.NoSave);

        Parallel.For(0, 1000, _ => store.UpdateStat("gold", 0.5, scope: "ann"));
        Equal(store.GetStat("gold"), 500.0);
        store.Note("beasts", "rat", EntryState.Seen);
        Equal((store.GetEntry("beasts", "rat"), store.GetEntry("beasts", "bat")), (EntryState.Seen, EntryState.Absent));
        store.SetSetting("volume", 0.75);
        store.SetSetting("name", "line\nbreak", thisDevice: true);
        store.SetSetting("music", false);
        Equal((store.GetSetting("volume", 1), store.GetSetting("name", ""), store.GetSetting("music", true)), (0.75, "line\nbreak", false));
        store.SetSettingJson("volume", null);
        Equal(store.GetSetting("volume", 1), 1.0);
    }

    private static void NetworkCalls(string folder, string server)
    {
        using var store = new SaveStore(new StoreOptions { Folder = folder, Server = server, Game = "checks" });
        foreach (byte[] data in new[] { One, Two })
        {
            store.Save("a", data);
            Equal(store.Wait(store.FlushAsync()).Status, Status.Ok);
        }
        Equal((store.Wait(store.FetchAsync("a")).Status, store.GetTransfer()), (Status.Ok, null));
        var history = store.Wait(store.GetHistoryAsync("a")).Value;
        Equal(history[1].SavedAt > DateTimeOffset.UtcNow.AddHours(-1), true);
        Equal(store.Wait(store.RestoreAsync("a", history[1])).Status, Status.Ok);
        Equal(store.Load("a").Value.Data.Single(), One[0]);

        Equal(store.Wait(store.StartAsync("b", store.Wait(store.GetTemplatesAsync()).Value.Single().Slot)).Status, Status.Ok);
        Equal(store.Load("b").Value.Data.Length, "start".Length);
        Equal(store.Wait(store.GetAchievementsAsync()).Value.Single().Target, 10.0);
        var friends = new LeaderboardQuery { Friends = new Friends { ExternalIds = new[] { "nobody" } } };
        Equal(store.Wait(store.GetLeaderboardAsync("top", friends)).Value.Entries.Count, 0);
        Equal(store.Wait(store.GetProfileAsync()).Value.StoredBytes > 0, true);
        string username = Guid.NewGuid().ToString("N");
        Equal(store.Wait(store.RegisterAsync(username, "a long password")).Value.Count > 0, true);
        Equal(store.State.Username, username);
        Equal(store.Wait(store.SignOutAsync()).Status, Status.Ok);
        Equal(store.List().Count, 0);
        Equal(store.Wait(store.SignInAsync(new Credentials { Username = username, Password = "wrong" })).Status, Status.SignInNeeded);
        Equal(store.Wait(store.GetIdentitiesAsync()).Value.Count, 0);
        Equal(store.Wait(store.LinkAsync("steam", "00")).Code, "provider_not_found");
        Equal(store.Wait(store.UnlinkAsync("steam")).Code, "identity_not_found");
        store.Save("c", One);
        Equal((store.Wait(store.EraseAsync()).Status, store.List().Count, store.State.Guest), (Status.Ok, 0, true));

        async Task<int> ThreadAfterAwait()
        {
            await store.RefreshAsync();
            return Environment.CurrentManagedThreadId;
        }
        Equal(store.Wait(ThreadAfterAwait()), Environment.CurrentManagedThreadId);
    }

    private static void Cancelling(string folder, string silentServer)
    {
        var store = new SaveStore(new StoreOptions { Folder = folder, Server = silentServer });
        using var soon = new CancellationTokenSource(20);
        Thrown<OperationCanceledException>(() => store.Wait(store.GetProfileAsync(soon.Token)));
        Equal(store.Wait(store.RefreshAsync(TimeSpan.FromMilliseconds(20))).Status, Status.TimedOut);
        var abandoned = store.GetProfileAsync();
        store.Dispose();
        store.Dispose();
        Equal(abandoned.IsCanceled, true);
        Equal(Thrown<SaveslotException>(() => store.Save("a", One)).Code, "closed");
    }

    private static void OpeningAgain(string folder, string silentServer)
    {
        var options = new StoreOptions { Folder = folder, Server = silentServer };
        using var earlier = new SaveStore(options);
        var abandoned = earlier.GetProfileAsync();
        using var later = new SaveStore(options);
        earlier.Poll();
        Equal(abandoned.IsCanceled, true);
        later.Save("a", One);
    }

    private static void Unity(string folder, string server)
    {
        UnityEngine.Application.persistentDataPath = folder;
        var store = SaveslotBehaviour.Open(new StoreOptions { Server = server });
        for (var refresh = store.RefreshAsync(); !refresh.IsCompleted; Thread.Sleep(1))
            UnityEngine.GameObject.Send("Update");
        store.Save("a", Two, new SaveOptions { Queued = true });
        UnityEngine.GameObject.Send("OnApplicationPause", true);

        UnityEngine.GameObject.Send("OnDisable"); // and then a domain reload loses the store
        store = SaveslotBehaviour.Open(new StoreOptions { Server = server });
        Equal(store.Load("a").Value.Info.Build, "1.0");
        store.Save("a", One);
        UnityEngine.GameObject.Send("OnDestroy");
        Equal(store.State.PendingSaves, 0L);
        UnityEditor.EditorApplication.Stop();
        Equal(store.Load("a").Code, "closed");
        UnityEngine.GameObject.Send("OnDisable");
    }
}
