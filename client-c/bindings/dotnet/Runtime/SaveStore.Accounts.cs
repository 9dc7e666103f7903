#nullable enable
using System.Collections.Generic;
using System.Threading;
using System.Threading.Tasks;

namespace Saveslot
{
    public sealed partial class SaveStore
    {
        /// <summary>Signs this device in to an account. Load again afterwards.</summary>
        public Task<Result> SignInAsync(Credentials credentials, GuestData guestData = GuestData.Ask, CancellationToken cancel = default) =>
            Begin("sign_in", new Arguments()
                .Text("username", credentials.Username).Text("password", credentials.Password)
                .Text("recovery_code", credentials.RecoveryCode).Text("pairing_code", credentials.PairingCode)
                .Text("provider", credentials.Provider).Text("ticket", credentials.Ticket).Text("token", credentials.Token)
                .Choice("guest_data", guestData), cancel);

        /// <summary>Gives the player a username and password. Show them the recovery codes that this gives.</summary>
        public Task<Result<IReadOnlyList<string>>> RegisterAsync(string username, string password, CancellationToken cancel = default) =>
            Begin("register", new Arguments().Text("username", username).Text("password", password),
                result => result["recovery_codes"].List(code => code.Text ?? ""), cancel);

        /// <summary>Works offline too. What is unsent waits for the player's return.</summary>
        public Task<Result> SignOutAsync(CancellationToken cancel = default) => Begin("sign_out", new Arguments(), cancel);

        /// <summary>Erases the player for good, on the server and on this device, which becomes a new guest.</summary>
        public Task<Result> EraseAsync(CancellationToken cancel = default) => Begin("erase", new Arguments(), cancel);

        /// <summary>The player's accounts with providers.</summary>
        public Task<Result<IReadOnlyList<Identity>>> GetIdentitiesAsync(CancellationToken cancel = default) =>
            Begin("identities", new Arguments(), result => result["identities"].List(item => new Identity(item)), cancel);

        /// <summary>Lets the ticket's account sign in as this player.</summary>
        public Task<Result> LinkAsync(string provider, string ticket, CancellationToken cancel = default) =>
            Begin("link", new Arguments().Text("provider", provider).Text("ticket", ticket), cancel);

        /// <summary>Refused, with the code "last_way_in", if the player would have no other.</summary>
        public Task<Result> UnlinkAsync(string provider, CancellationToken cancel = default) =>
            Begin("unlink", new Arguments().Text("provider", provider), cancel);

        /// <summary>A code with which another device can sign in as this player.</summary>
        public Task<Result<Pairing>> NewPairingCodeAsync(CancellationToken cancel = default) =>
            Begin("pairing_code", new Arguments(), result => new Pairing(result), cancel);

        /// <summary>The player's names, and how much they store.</summary>
        public Task<Result<Profile>> GetProfileAsync(CancellationToken cancel = default) =>
            Begin("profile", new Arguments(), result => new Profile(result), cancel);

        /// <summary>Sets the player's name on leaderboards. Null clears it.</summary>
        public Task<Result<Profile>> SetDisplayNameAsync(string? name, CancellationToken cancel = default) =>
            Begin("set_display_name", Name(name), result => new Profile(result), cancel);
    }
}
