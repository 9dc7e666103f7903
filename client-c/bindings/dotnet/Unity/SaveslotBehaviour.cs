#nullable enable
using System;
using UnityEngine;

namespace Saveslot
{
    /// <summary>Keeps a store polled, and its saves safe when the game is paused, quit or reloaded.</summary>
    [AddComponentMenu("")]
    public sealed class SaveslotBehaviour : MonoBehaviour
    {
        private static readonly TimeSpan QuitTimeout = TimeSpan.FromSeconds(2);
        private SaveStore? store;

        /// <summary>Opens a store that lasts until the game quits. The folder, device and build default to Unity's.</summary>
        public static SaveStore Open(StoreOptions options)
        {
            if (options.Folder.Length == 0)
                options.Folder = Application.persistentDataPath + "/saveslot";
            options.Device ??= SystemInfo.deviceType.ToString();
            options.Build ??= Application.version;
            var store = new SaveStore(options);
            var owner = new GameObject("Saveslot");
            DontDestroyOnLoad(owner);
            owner.AddComponent<SaveslotBehaviour>().store = store;
#if UNITY_EDITOR
            // The editor outlives the game, and a build of it may want the same folder.
            UnityEditor.EditorApplication.playModeStateChanged += change =>
            {
                if (change == UnityEditor.PlayModeStateChange.EnteredEditMode)
                    store.Dispose();
            };
#endif
            return store;
        }

        private void Update() => store?.Poll();

        private void OnApplicationPause(bool paused)
        {
            if (paused)
                Persist();
        }

        private void Persist()
        {
            try
            {
                store?.Persist();
            }
            catch (SaveslotException failure) when (failure.Code == "closed")
            {
                // The game has disposed of it, or a scene that was loaded again has opened it anew.
                store = null;
            }
        }

        // Unity also calls this before a domain reload. The store stays open, since other scripts may
        // still save as they are disabled; the next Open takes it over.
        private void OnDisable() => Persist();

        // OnDestroy comes after every script's OnApplicationQuit, where games save.
        private void OnDestroy() => store?.Wait(store.FlushAsync(QuitTimeout));
    }
}
