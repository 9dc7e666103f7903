// The benchmark: what the calls that a frame makes cost on the game's thread.
using System;
using System.Diagnostics;
using System.Threading;
using Saveslot;

internal static class Frames
{
    private static void Time(string name, int count, int pauseMs, Action action)
    {
        var micros = new double[count];
        for (int i = -count / 10; i < count; i++)
        {
            long start = Stopwatch.GetTimestamp();
            action();
            if (i >= 0)
                micros[i] = (Stopwatch.GetTimestamp() - start) * 1e6 / Stopwatch.Frequency;
            if (pauseMs > 0)
                Thread.Sleep(pauseMs);
        }
        Array.Sort(micros);
        Console.WriteLine(FormattableString.Invariant($"{name}: median {micros[count / 2]:F1} us, p99 {micros[count * 99 / 100]:F1} us"));
    }

    public static void Run(string folder, string server)
    {
        using var store = new SaveStore(new StoreOptions { Folder = folder, Server = server });
        store.Wait(store.RefreshAsync());
        var data = new byte[1 << 20];
        new Random(1).NextBytes(data);
        var queued = new SaveOptions { Queued = true };
        Time("idle poll", 100000, 0, store.Poll);
        Time("stat update", 100000, 0, () => store.UpdateStat("steps", 1));
        Time("queued 1 MiB save", 200, 16, () => { data[0]++; store.Save("a", data, queued); });
    }
}
