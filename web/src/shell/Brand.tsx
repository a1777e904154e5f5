import { Moon, Sun } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../components/controls";
import "./base.css";

export function Logo() {
  return <img src={document.querySelector<HTMLLinkElement>("link[rel=icon]")?.href} width={24} height={24} alt="" />;
}

/** The system's theme applies until one is chosen. */
export function restoreTheme() {
  const chosen = localStorage.getItem("theme");
  if (chosen !== null) document.documentElement.dataset.theme = chosen;
}

export function ThemeButton() {
  const [isDark, setDark] = useState(() => {
    const chosen = document.documentElement.dataset.theme;
    return chosen === undefined ? matchMedia("(prefers-color-scheme: dark)").matches : chosen === "dark";
  });
  const other = isDark ? "light" : "dark";
  function toggle() {
    document.documentElement.dataset.theme = other;
    setDark(!isDark);
    localStorage.setItem("theme", other);
  }
  return <IconButton icon={isDark ? Sun : Moon} label={`Switch to the ${other} theme`} onClick={toggle} />;
}
