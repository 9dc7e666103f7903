// The story's player. See tests/bindings/story.js.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Saveslot;

internal sealed class Player
{
    private readonly List<SyncEvent> events = new List<SyncEvent>();
    private SaveStore store = null!;
    private string command = "", reply = "";

    private static string Snake(object name) => Regex.Replace(name.ToString()!, "(?<=.)([A-Z])", "_$1").ToLowerInvariant();

    private static string Quote(byte[] text) => $"\"{Encoding.UTF8.GetString(text)}\"";

    // The story's values have no quotes or escapes in them.
    private string? Find(string key) => Regex.Match(command, $"\"{key}\":(?:\"(?<v>[^\"]*)\"|(?<v>\\d+))") is { Success: true } match ? match.Groups["v"].Value : null;

    private string this[string key] => Find(key)!;

    public void Run()
    {
        using var input = new StreamReader(Console.OpenStandardInput());
        using var output = new StreamWriter(Console.OpenStandardOutput()) { AutoFlush = true };
        while ((command = input.ReadLine() ?? "") != "" && this["verb"] != "close")
        {
            reply = "";
            var status = Perform()?.Status ?? Status.Ok;
            output.WriteLine($"{{\"status\":\"{Snake(status)}\"{reply}}}");
        }
        // The store is left open, for the process's exit to close.
    }

    private Result Give<T>(Result<T> result, string key, Func<T, string> json) where T : class
    {
        reply = result.Ok ? $",\"{key}\":{json(result.Value)}" : "";
        return result;
    }

    private Result Give<T>(Task<Result<T>> task, string key, Func<T, string> json) where T : class => Give(store.Wait(task), key, json);

    private void Open()
    {
        store = new SaveStore(new StoreOptions
        {
            Folder = this["folder"],
            Server = this["server"],
            Game = this["game"],
            Device = this["device"],
            PlatformUser = Find("platform_user"),
            Format = int.Parse(this["format"]),
            Upgrade = (save, _) => save.Data = save.Data.Concat(Encoding.UTF8.GetBytes(" (upgraded)")).ToArray(),
        });
        store.Event += events.Add;
    }

    private Result? Perform()
    {
        switch (this["verb"])
        {
            case "refresh": return store.Wait(store.RefreshAsync());
            case "flush": return store.Wait(store.FlushAsync());
            case "load": return Give(store.Load(this["slot"]), "text", save => Quote(save.Data));
            case "choose": return store.Choose(store.Sides(this["slot"])[int.Parse(this["side"])]);
            case "pairing_code": return Give(store.NewPairingCodeAsync(), "pairing_code", pairing => $"\"{pairing.Code}\"");
            case "set_display_name": return store.Wait(store.SetDisplayNameAsync(this["name"]));
            case "sign_in": return store.Wait(store.SignInAsync(new Credentials { PairingCode = Find("pairing_code"), Provider = Find("provider"), Ticket = Find("ticket") }, GuestData.Merge));
            case "leaderboard":
                return Give(store.GetLeaderboardAsync(this["name"]), "rows", board =>
                    $"[{string.Join(",", board.Entries.Select(row => $"{{\"rank\":{row.Rank},\"name\":\"{row.DisplayName}\",\"value\":{row.Value}}}"))}]");
            case "open": Open(); break;
            case "save": store.Save(this["slot"], Encoding.UTF8.GetBytes(this["text"])); break;
            case "sides": reply = $",\"texts\":[{string.Join(",", store.Sides(this["slot"]).Select(side => Quote(store.Peek(side).Value.Data)))}]"; break;
            case "add_stat": store.UpdateStat(this["name"], int.Parse(this["value"])); break;
            case "stat": reply = $",\"value\":{store.GetStat(this["name"])}"; break;
            case "unlock": store.Unlock(this["name"]); break;
            case "is_unlocked": reply = $",\"value\":{Snake(store.IsUnlocked(this["name"]))}"; break;
            case "await":
                for (; !events.Any(next => Snake(next.Type) == this["event"] && next.Name == this["name"]); Thread.Sleep(1))
                    store.Poll();
                break;
            default: throw new NotSupportedException(command);
        }
        return null;
    }
}
