// What browsers have and TypeScript's own declarations lack.

declare module "*.css" {
  const sheet: CSSStyleSheet;
  export default sheet;
}

interface Window {
  trustedTypes?: {
    createPolicy<Rules>(name: string, rules: Rules): Rules;
  };
}
