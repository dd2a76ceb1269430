// The bundler inlines what is imported with `{ type: "text" }`, so the console's files need no build of their own.

declare module "*.css" {
  const text: string;
  export default text;
}

declare module "*.svg" {
  const text: string;
  export default text;
}

declare module "*/console.js" {
  const text: string;
  export default text;
}
