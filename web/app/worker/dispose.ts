// The bindings offer `using` only where this symbol exists when they load, and Safari lacks it.
if (!Symbol.dispose) Object.defineProperty(Symbol, "dispose", { value: Symbol.for("Symbol.dispose") });
