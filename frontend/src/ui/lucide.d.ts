declare module "lucide:*" {
  const icon: import("./icons.ts").LucideIcon;
  export default icon;
}
