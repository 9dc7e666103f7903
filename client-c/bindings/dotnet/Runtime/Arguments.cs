#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Linq;
using System.Text;

namespace Saveslot
{
    /// <summary>Writes a JSON object. What is null, or false, is left out.</summary>
    internal sealed class Arguments
    {
        private readonly StringBuilder members = new StringBuilder();

        public static string Quote(string text)
        {
            var quoted = new StringBuilder("\"");
            foreach (char c in text)
            {
                if (c < ' ' || c == '"' || c == '\\')
                    quoted.Append("\\u").Append(((int)c).ToString("x4", CultureInfo.InvariantCulture));
                else
                    quoted.Append(c);
            }
            return quoted.Append('"').ToString();
        }

        /// <summary>JSON has no NaN or infinity. As text, the library refuses them by name.</summary>
        public static string Format(double value) =>
            double.IsFinite(value) ? value.ToString("R", CultureInfo.InvariantCulture) : "\"not finite\"";

        public Arguments Raw(string key, string? json)
        {
            if (json != null)
                members.Append(members.Length == 0 ? "\"" : ",\"").Append(key).Append("\":").Append(json);
            return this;
        }

        /// <summary>The game's own JSON. It must be one value, or it could add arguments.</summary>
        public Arguments Value(string key, string? json) =>
            Raw(key, json == null ? null : JsonValue.Parse(json).ToString());

        public Arguments Text(string key, string? value) => Raw(key, value == null ? null : Quote(value));

        public Arguments Texts(string key, IEnumerable<string>? values) =>
            Raw(key, values == null ? null : $"[{string.Join(",", values.Select(Quote))}]");

        public Arguments Number(string key, double value) => Raw(key, Format(value));

        public Arguments Flag(string key, bool value) => Raw(key, value ? "true" : null);

        public Arguments Milliseconds(string key, TimeSpan? value) =>
            value == null ? this : Number(key, Math.Min(Math.Ceiling(value.Value.TotalMilliseconds), int.MaxValue));

        /// <summary>KeepBoth is written as "keep_both".</summary>
        public Arguments Choice(string key, Enum value)
        {
            var name = new StringBuilder();
            foreach (char c in value.ToString())
                name.Append(char.IsUpper(c) && name.Length > 0 ? "_" : "").Append(char.ToLowerInvariant(c));
            return Text(key, name.ToString());
        }

        public override string ToString() => "{" + members + "}";
    }
}
