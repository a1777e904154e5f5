import "./shell/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { RouterProvider } from "react-router";
import { takeToken } from "./api/client";
import { queryClient } from "./api/hooks";
import { createRouter } from "./shell/App";
import { restoreTheme } from "./shell/Brand";

takeToken();
restoreTheme();
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={createRouter()} />
  </QueryClientProvider>,
);
