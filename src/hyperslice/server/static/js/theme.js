// Light or dark. This is not a module, so that it runs before the first paint.

{
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  try {
    if (localStorage.theme) root.dataset.theme = localStorage.theme;
  } catch {
    // Storage is blocked, so the system's theme holds.
  }
  addEventListener("click", (event) => {
    if (!event.target.closest("#theme")) return;
    const theme = (root.dataset.theme ?? system()) === "dark" ? "light" : "dark";
    root.dataset.theme = theme;
    try {
      localStorage.theme = theme === system() ? "" : theme;
    } catch {
      // The choice lasts until the page is closed.
    }
  });
}
