#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Text;

namespace Saveslot
{
    /// <summary>Parsed JSON. What is absent, or of another type, reads as null, 0 or false.</summary>
    internal sealed class JsonValue
    {
        private const int MaxDepth = 512;
        private static readonly JsonValue Absent = new JsonValue("null", 0) { end = 4 };

        private readonly string source;
        private readonly int start;
        private int end;
        private Dictionary<string, JsonValue>? members;
        private List<JsonValue>? items;

        private JsonValue(string source, int start) => (this.source, this.start) = (source, start);

        public JsonValue this[string key] => members != null && members.TryGetValue(key, out var value) ? value : Absent;

        public string? Text { get; private set; }

        public bool IsNull => source[start] == 'n';

        public bool Flag => source[start] == 't';

        public double Number => double.TryParse(ToString(), NumberStyles.Float, CultureInfo.InvariantCulture, out double value) ? value : 0;

        public decimal Exact => decimal.TryParse(ToString(), NumberStyles.Float, CultureInfo.InvariantCulture, out decimal value) ? value : 0;

        public long Integer => (long)Exact;

        public DateTimeOffset? Time => Text == null ? null : DateTimeOffset.Parse(Text, CultureInfo.InvariantCulture);

        /// <summary>"no_save" is read as NoSave.</summary>
        public T Choice<T>() where T : struct, Enum => Enum.TryParse(Text?.Replace("_", ""), true, out T value) ? value : throw new FormatException($"{this} is no {typeof(T).Name}.");

        public IReadOnlyList<T> List<T>(Converter<JsonValue, T> convert) => items?.ConvertAll(convert) ?? new List<T>();

        /// <summary>The value as it was written.</summary>
        public override string ToString() => source.Substring(start, end - start);

        public static JsonValue Parse(string json)
        {
            int at = 0;
            var value = Read(json, ref at, 0);
            return Skip(json, ref at) == '\0' && at == json.Length ? value : throw Fault(at);
        }

        private static FormatException Fault(int at) => new FormatException($"This is not JSON, at character {at + 1}.");

        /// <summary>Moves to the next character that is no space, and returns it; or NUL at the end.</summary>
        private static char Skip(string json, ref int at)
        {
            while (at < json.Length && " \t\r\n\uFEFF".Contains(json[at]))
                at++;
            return at < json.Length ? json[at] : '\0';
        }

        private static bool Take(string json, ref int at, char wanted)
        {
            bool found = Skip(json, ref at) == wanted;
            at += found ? 1 : 0;
            return found;
        }

        private static JsonValue Read(string json, ref int at, int depth)
        {
            char first = Skip(json, ref at);
            var value = new JsonValue(json, at);
            if (first == '"')
                value.Text = ReadText(json, ref at);
            else if ((first == '{' || first == '[') && depth < MaxDepth)
                value.ReadChildren(ref at, depth + 1);
            else // The library checks the spelling of numbers and words.
                while (at < json.Length && (char.IsLetterOrDigit(json[at]) || "+-.".Contains(json[at])))
                    at++;
            value.end = at;
            return at > value.start ? value : throw Fault(at);
        }

        private void ReadChildren(ref int at, int depth)
        {
            char last = source[at++] == '{' ? '}' : ']';
            members = last == '}' ? new Dictionary<string, JsonValue>() : null;
            items = last == ']' ? new List<JsonValue>() : null;
            if (Take(source, ref at, last))
                return;
            do
            {
                var child = Read(source, ref at, depth);
                if (members == null)
                    items!.Add(child);
                else
                    members[child.Text ?? throw Fault(at)] = Take(source, ref at, ':') ? Read(source, ref at, depth) : throw Fault(at);
            } while (Take(source, ref at, ','));
            if (!Take(source, ref at, last))
                throw Fault(at);
        }

        private static string ReadText(string json, ref int at)
        {
            var text = new StringBuilder();
            for (at++; at < json.Length - 1 && json[at] != '"'; at++)
            {
                if (json[at] != '\\')
                {
                    text.Append(json[at]);
                }
                else if (json[++at] == 'u' && at + 4 < json.Length)
                {
                    text.Append((char)ushort.Parse(json.AsSpan(at + 1, 4), NumberStyles.HexNumber, CultureInfo.InvariantCulture));
                    at += 4;
                }
                else
                {
                    int letter = "bfnrt".IndexOf(json[at]);
                    text.Append(letter < 0 ? json[at] : "\b\f\n\r\t"[letter]);
                }
            }
            return at < json.Length && json[at++] == '"' ? text.ToString() : throw Fault(at);
        }
    }
}
