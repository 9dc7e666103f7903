using System.Globalization;

internal static class Program
{
    private static void Main(string[] arguments)
    {
        // As for a player in Germany.
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        culture.NumberFormat.NumberDecimalSeparator = ",";
        CultureInfo.CurrentCulture = culture;
        switch (arguments[0])
        {
            case "play": new Player().Run(); break;
            case "check": Checks.Run(arguments[1], arguments[2], arguments[3]); break;
            default: Frames.Run(arguments[1], arguments[2]); break;
        }
    }
}
