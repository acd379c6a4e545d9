// Starts Swagger UI. Requests go to where this page is, which may be behind a proxy's path prefix.

const spec = await (await fetch("openapi.json")).json();
const url = new URL(".", location).href.slice(0, -1);
SwaggerUIBundle({ dom_id: "#reference", spec: { ...spec, servers: [{ url }] } });

const dark = matchMedia("(prefers-color-scheme: dark)");
(dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches))();
