/-!
# What the theorems say

This is the one file to check by eye. Every statement is made of these definitions, and Lean checks
all the rest. `R` holds the coefficients: the theorems are for every linearly ordered commutative
ring, such as the integers, the rationals or the reals.
-/
set_option autoImplicit false
namespace Cubecut
variable {n : Nat}

/-- A corner of the cube {-1,+1}^n. `true` stands for +1, and index 0 for x1. -/
abbrev Corner (n : Nat) := Fin n → Bool

/-- The other end of the edge that leaves `x` in direction `j`. -/
def Corner.flip (x : Corner n) (j : Fin n) : Corner n := fun i => if i = j then !x i else x i

/-- A function gives each corner a target, or `none` for a don't-care. -/
abbrev BooleanFunction (n : Nat) := Corner n → Option Bool

/-- True where an odd number of coordinates is -1. -/
def parity (n : Nat) : BooleanFunction n := fun x => some ((List.ofFn x).count false % 2 == 1)

/-- Bit `i` of `table` is the target at corner number `i`, if that bit of `specified` is set. -/
def ofTable (n table specified : Nat) : BooleanFunction n := fun x =>
  let i := (List.ofFn fun j => if x j then 2 ^ j.val else 0).sum
  if specified.testBit i then some (table.testBit i) else none

/-- The plane w.x + b = 0. -/
structure Plane (R : Type) (n : Nat) where
  w : Fin n → R
  b : R

/-- Each hidden unit is a plane, and comes with its weight in the output unit. -/
structure Network (R : Type) (n : Nat) where
  hidden : List (Plane R n × R)
  bias : R

variable {R : Type} [Lean.Grind.CommRing R] [LT R] [DecidableLT R]

def sum : {n : Nat} → (Fin n → R) → R
  | 0, _ => 0
  | _ + 1, term => term 0 + sum fun j => term j.succ

/-- w.x + b -/
def Plane.value (p : Plane R n) (x : Corner n) : R :=
  sum (fun j => p.w j * if x j then 1 else -1) + p.b

/-- The two corners lie strictly on opposite sides. -/
def Plane.Cuts (p : Plane R n) (x y : Corner n) : Prop :=
  (p.value x < 0 ∧ 0 < p.value y) ∨ (p.value y < 0 ∧ 0 < p.value x)

/-- Each edge whose ends have different targets is cut by one of the planes. -/
def CutsAll (planes : List (Plane R n)) (f : BooleanFunction n) : Prop :=
  ∀ x j, f x = some true → f (x.flip j) = some false → ∃ p ∈ planes, p.Cuts x (x.flip j)

/-- A unit is 1 where its value is above 0, and 0 elsewhere. -/
def Network.output (net : Network R n) (x : Corner n) : Bool :=
  0 < (net.hidden.map fun (p, weight) => if 0 < p.value x then weight else 0).sum + net.bias

def Network.Computes (net : Network R n) (f : BooleanFunction n) : Prop :=
  ∀ x target, f x = some target → net.output x = target

/-- With shortcuts, the output unit also reads the inputs, with the weights `direct`. -/
def Network.ComputesWith (net : Network R n) (direct : Fin n → R) (f : BooleanFunction n) : Prop :=
  ∀ x target, f x = some target →
    { net with bias := Plane.value ⟨direct, net.bias⟩ x }.output x = target

variable (R) (f : BooleanFunction n) (k : Nat)

def CutNumberAtMost : Prop := ∃ planes : List (Plane R n), CutsAll planes f ∧ planes.length ≤ k
def CutNumberAtLeast : Prop := ∀ planes : List (Plane R n), CutsAll planes f → k ≤ planes.length
def WidthAtMost : Prop := ∃ net : Network R n, net.Computes f ∧ net.hidden.length ≤ k
def WidthAtLeast : Prop := ∀ net : Network R n, net.Computes f → k ≤ net.hidden.length
def WidthWithShortcutsAtMost : Prop :=
  ∃ (net : Network R n) (direct : _), net.ComputesWith direct f ∧ net.hidden.length ≤ k
def WidthWithShortcutsAtLeast : Prop :=
  ∀ (net : Network R n) direct, net.ComputesWith direct f → k ≤ net.hidden.length

end Cubecut
