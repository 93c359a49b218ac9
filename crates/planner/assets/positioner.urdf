<!-- A small two-axis welding positioner: a table that tilts and turns. It is no maker's model. -->
<robot name="positioner">
  <link name="base">
    <collision><origin xyz="0 0 0.04"/><geometry><box size="0.16 0.16 0.08"/></geometry></collision>
  </link>
  <link name="cradle">
    <collision><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <link name="tool">
    <collision><origin xyz="0 0 -0.01"/><geometry><cylinder radius="0.1" length="0.02"/></geometry></collision>
  </link>
  <joint name="tilt" type="revolute">
    <parent link="base"/><child link="cradle"/><origin xyz="0 0 0.16"/><axis xyz="1 0 0"/>
    <limit lower="-1.2" upper="1.2" velocity="1.0" effort="0"/>
  </joint>
  <joint name="turn" type="revolute">
    <parent link="cradle"/><child link="tool"/><origin xyz="0 0 0.07"/><axis xyz="0 0 1"/>
    <limit lower="-12.5" upper="12.5" velocity="2.0" effort="0"/>
  </joint>
</robot>
