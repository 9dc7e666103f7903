// As much of Unity as the package's component uses.
#pragma warning disable IDE1006 // Unity's own names
using System;
using System.Reflection;

namespace UnityEngine
{
    public class MonoBehaviour
    {
        public static void DontDestroyOnLoad(GameObject owner) => GC.KeepAlive(owner);
    }

    public sealed class GameObject
    {
        private static object? latest;

        public GameObject(string name) => GC.KeepAlive(name);

        public static void Send(string message, params object[] arguments) =>
            latest!.GetType().GetMethod(message, BindingFlags.NonPublic | BindingFlags.Instance)!.Invoke(latest, arguments);

        public T AddComponent<T>() where T : class, new() => (T)(latest = new T());
    }

    public sealed class AddComponentMenu : Attribute
    {
        public AddComponentMenu(string menu) => GC.KeepAlive(menu);
    }

    public static class Application
    {
        public static string persistentDataPath = "", version = "1.0";
    }

    public static class SystemInfo
    {
        public static string deviceType = "Desktop";
    }
}

namespace UnityEditor
{
    public enum PlayModeStateChange { EnteredEditMode }

    public static class EditorApplication
    {
        public static event Action<PlayModeStateChange>? playModeStateChanged;

        public static void Stop() => playModeStateChanged?.Invoke(PlayModeStateChange.EnteredEditMode);
    }
}
